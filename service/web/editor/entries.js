// Objects with fields, such as an arm, a policy or a decision, and lists of them.

import { button, h, prose, select } from "../dom.js";
import { marked } from "./errors.js";
import { fields, removeButton, replace, slotsOf } from "./fields.js";
import { blankEntry, itemsOf, modelsOf, spelledOut, typeOf } from "./schema.js";

// These mean the same for every type, so they come last and survive a change of type.
const COMMON = ["copies", "name", "label", "decision"];
// What each entry was under its other types, for when the user changes back.
const earlierTypes = new WeakMap();

/** `title` names the entry in the label of its menu of types. */
export function entry(slot, title = slot.name) {
  const models = modelsOf(slot.node);
  const item = spelledOut(slot.value, slot.node);
  slot.set(item);
  const modelOf = (type) => models.find((model) => [undefined, type].includes(typeOf(model)));
  const model = modelOf(item.type);

  function onchange({ target: { value: type } }) {
    const part = (from, isCommon) =>
      Object.entries(from).filter(([name]) => COMMON.includes(name) === isCommon);
    const earlier = { ...earlierTypes.get(item), [item.type]: item };
    const own = part(earlier[type] ?? blankEntry(modelOf(type)), false);
    const next = Object.fromEntries([...own, ...part(item, true)]);
    earlierTypes.set(next, earlier);
    replace(slot, next);
  }

  const types = [...new Set([...models.map(typeOf), item.type])].map((type) => [type, type]);
  const menu = select(types, item.type, { onchange, "aria-label": `Type of ${title}` });
  const isTyped = Boolean(typeOf(models[0]));
  const rank = ({ name, required }) => (required ? -2 : COMMON.indexOf(name));
  const slots = model ? slotsOf(model, item, slot.pointer, slot.editor) : [];
  return [
    h(
      "div",
      { class: "fields" },
      isTyped && h("div", { class: "field type" }, h("label", {}, "type", menu)),
      fields(slots.toSorted((a, b) => rank(a) - rank(b))),
    ),
    isTyped && model?.description && h("p", { class: "hint" }, prose(model.description)),
  ];
}

export function rows(slot) {
  const { pointer, editor } = slot;
  const items = slot.value ?? [];
  const node = itemsOf(slot.node);
  const noun = slot.name.replace(/ies$/, "y").replace(/s$/, "");

  function row(value, place) {
    const title = `${noun} ${place}`;
    const at = `${pointer}/${place}`;
    const set = (next) => (items[place] = next);

    function remove() {
      items.splice(place, 1);
      editor.removed(pointer, place);
      editor.reshaped();
    }

    return marked(
      "div",
      { class: "entry", role: "group", "aria-label": title },
      at,
      h("h3", {}, title),
      entry({ node, value, set, editor, pointer: at }, title),
      removeButton(title, remove),
    );
  }

  function add() {
    const models = modelsOf(node);
    const unused = models.find((model) => items.every(({ type }) => type !== typeOf(model)));
    // Policies must differ, while other things tend to resemble each other.
    const like = noun !== "policy" && structuredClone(items.at(-1));
    if (like) delete like.name;
    replace(slot, [...items, like || blankEntry(unused ?? models[0])]);
  }

  return [items.map(row), button(`Add ${noun}`, add, { "aria-label": `Add ${noun}` })];
}
