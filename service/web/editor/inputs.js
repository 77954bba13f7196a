// Inputs and menus for numbers, words and lists. Left empty, a field takes its default.

import { h, select } from "../dom.js";
import { asLine, asText, typed, typedList, typedOneOrMore, typedWhole } from "./json.js";
import { allows, choicesOf, isAbsent, variants } from "./schema.js";

const MAX_LINES = 16;
const SHORT = 24;
// A name is at most this long, so a longer text is code.
const NAME_LENGTH = 200;
const NUMBER = "a number…";

export function textInput(slot, label) {
  const choices = choicesOf(slot.node);
  if (!choices.length) return h("label", {}, label, typingInput(slot, label));
  if (!allows(slot.node, "number")) return h("label", {}, label, menu(slot, label, choices));
  return numberOrChoice(slot, label, choices);
}

export function write({ node, required, set, editor }, value) {
  // Where a field is required and may be null, as a discount is, empty means null.
  set(value ?? (required && allows(node, "null") ? null : undefined));
  editor.changed();
}

/** How to read what is typed into a field that takes these types. */
function readerOf(types) {
  const only = (...allowed) => types.every((type) => allowed.includes(type));
  // A name such as 5 or true is still a name.
  if (only("string")) return String;
  if (only("array", "object")) return typedList;
  if (types.includes("array") || types.includes(undefined)) return typedOneOrMore;
  return only("integer", "object") ? typedWhole : typed;
}

function typingInput(slot, label) {
  const { node, value } = slot;
  const kinds = variants(node).filter(({ type }) => type !== "null");
  const read = readerOf(kinds.map(({ type }) => type));
  const isList = read === typedList;
  const text = isAbsent(value) ? "" : asLine(value, isList);
  const lines = text.split("\n").length;
  const isCode = read === String && kinds[0].maxLength > NAME_LENGTH;
  const input = h(lines > 1 ? "textarea" : "input", {
    "aria-label": label,
    class: isCode ? "code" : lines > 1 || text.length > SHORT ? "long" : isList && "list",
    rows: lines > 1 && Math.min(lines, MAX_LINES),
    placeholder: slot.placeholder ?? (isAbsent(node.default) ? "" : asText(node.default)),
    required: slot.mustFill,
    spellcheck: "false",
    autocapitalize: "off",
    oninput: () => write(slot, input.value.trim() ? read(input.value) : undefined),
  });
  input.value = text;
  return input;
}

/** `describe` gives the text of a choice. */
export function menu(slot, label, choices, describe = asText) {
  const { node, value, required } = slot;
  // A value that is no choice stays listed, so that its error has something to point at.
  const listed = [...new Set([...choices, value])].filter((item) => !isAbsent(item));
  const fallback = required ? "choose…" : `(${asText(node.default ?? "none")})`;
  const options = [["", fallback], ...listed.map((item) => [asText(item), describe(item)])];
  const oninput = ({ target }) => write(slot, listed[target.selectedIndex - 1]);
  return select(options, asText(value ?? ""), { "aria-label": label, oninput });
}

function numberOrChoice(slot, label, choices) {
  const isNumber = !isAbsent(slot.value) && !choices.includes(slot.value);
  const number = typingInput(
    { ...slot, value: isNumber ? slot.value : null },
    `${label} as a number`,
  );
  number.hidden = !isNumber;

  function set(choice) {
    number.hidden = choice !== NUMBER;
    if (number.hidden) slot.set(choice);
    else slot.set(number.value.trim() ? typed(number.value) : undefined);
  }

  const chosen = { ...slot, set, value: isNumber ? NUMBER : slot.value };
  return h("label", {}, label, menu(chosen, label, [...choices, NUMBER]), number);
}
