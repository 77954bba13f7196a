// An object whose keys the user chooses, as a row for each key.

import { button, fill, h } from "../dom.js";
import { marked, movePointers } from "./errors.js";
import { field, removeButton } from "./fields.js";
import { variants } from "./schema.js";

const UNVARIED = ["type", "label", "vary"];
const TAKEN = "Another row already has this. Change or remove one of the two";

/** `keyName` labels the keys, and `known` lists those to suggest. */
export function pairs(slot, { keyName = "name", known = likelyKeys(slot) } = {}) {
  const { name, editor } = slot;
  const node = variants(slot.node).find((own) => own.additionalProperties).additionalProperties;
  const valueName = variants(node).every(({ type }) => ["array", "object"].includes(type))
    ? "values"
    : "value";
  const items = Object.entries(slot.value ?? {}).map(([key, value]) => ({
    key,
    [valueName]: value,
  }));
  const pointerOf = (key) => `${slot.pointer}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`;
  const list = known.length > 0 && h("datalist", { id: `known${slot.pointer}` }, known.map(option));

  function store() {
    const entries = items.map((item) => [item.key, item[valueName] ?? null]);
    slot.set(entries.length ? Object.fromEntries(entries) : undefined);
  }

  /** An object holds each key once, so a row takes its new key only when no other has it. */
  function readKeys() {
    const keys = items.map(({ input }) => input.value.trim());
    for (const [place, item] of items.entries()) {
      const key = keys[place];
      const holds = (other, at) => at !== place && (keys[at] === key || other.key === key);
      const isTaken = key !== item.key && items.some(holds);
      item.input.setCustomValidity(isTaken ? TAKEN : "");
      if (!isTaken) movePointers(item.box, pointerOf((item.key = key)));
      fill(item.advice, suggestions(item));
    }
    store();
    editor.changed();
  }

  function suggestions({ key, input }) {
    const longer = known.includes(key) ? [] : known.filter((own) => own.endsWith(`.${key}`));
    const take = (own) => () => {
      input.value = own;
      readKeys();
    };
    return longer.length > 0 && ["Did you mean", longer.map((own) => button(own, take(own)))];
  }

  function row(item, place) {
    function set(value) {
      item[valueName] = value;
      store();
    }

    function remove() {
      items.splice(place, 1);
      store();
      editor.reshaped();
    }

    const pointer = pointerOf(item.key);
    const placeholder = valueName === "values" ? "1, 2, 5" : "";
    const value = item[valueName];
    const inner = { name: valueName, owner: item, required: true, mustFill: true, placeholder };
    item.input = h("input", {
      value: item.key,
      list: list?.id,
      "aria-label": keyName,
      required: true,
      autocapitalize: "off",
      oninput: readKeys,
    });
    item.advice = h("div", { class: "actions quiet" }, suggestions(item));
    item.box = marked(
      "div",
      { class: "pair", role: "group", "aria-label": `${name} ${place}` },
      pointer,
      h(
        "div",
        { class: "fields" },
        h("div", { class: "field" }, h("label", {}, keyName, item.input)),
        field({ ...inner, node, pointer, value, set, editor }),
      ),
      removeButton(`${name} ${place}`, remove),
      item.advice,
    );
    return item.box;
  }

  function add() {
    if (items.every(({ key }) => key)) items.push({ key: "" });
    store();
    editor.reshaped();
  }

  return [items.map(row), list, button(`Add ${keyName}`, add, { "aria-label": `Add ${keyName}` })];
}

/** The columns of the dataset that the owner reads, or the parameters that a policy can vary. */
function likelyKeys({ name, model, owner, editor }) {
  if (name === "vary")
    return Object.keys(model.properties).filter((own) => !UNVARIED.includes(own));
  return editor.datasets.get(owner.dataset)?.fields.map((column) => column.name) ?? [];
}

function option(value) {
  return new Option(value);
}
