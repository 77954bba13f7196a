// The control for any part of a draft, chosen by the shape that the schema gives it.
//
// A slot is one such part: its `name`, `pointer`, schema `node` and `value`, a `set` that writes
// it, and the `editor`, which is told when the draft has `changed` or been `reshaped`.

import { button, h, prose, select } from "../dom.js";
import { entry, rows } from "./entries.js";
import { marked } from "./errors.js";
import { dataInput } from "./files.js";
import { textInput } from "./inputs.js";
import { asText, isObject } from "./json.js";
import { matrix } from "./matrix.js";
import { pairs } from "./pairs.js";
import { allows, blank, isAbsent, shapeOf, shapesOf } from "./schema.js";

const BLOCKS = { entry, rows, matrix, pairs };
const SHAPE_NAMES = { entry: "a type", rows: "one each", matrix: "a matrix", pairs: "named" };

/** A slot for each field that `model` gives the object `owner`. */
export function slotsOf(model, owner, pointer, editor) {
  return Object.entries(model.properties)
    .filter(([, node]) => !("const" in node))
    .map(([name, node]) => ({
      name,
      node,
      owner,
      model,
      editor,
      pointer: `${pointer}/${name}`,
      required: (model.required ?? []).includes(name),
      value: owner[name],
      set(value) {
        if (value === undefined) delete owner[name];
        else owner[name] = value;
      },
    }));
}

/** Inputs come first, then blocks, and last the buttons that add further blocks. */
export function fields(slots) {
  const rank = ({ classList }) => ["field", "block", "addition"].indexOf(classList[0]);
  return slots.map(field).toSorted((a, b) => rank(a) - rank(b));
}

export function field(slot) {
  const { name, node, value, pointer, required } = slot;
  const shape = shapeOf(node, value);
  const label = name.replaceAll("_", " ");
  // A dataset's description is about its id, which the menu hides.
  const hint =
    node.description && name !== "dataset" && h("p", { class: "hint" }, prose(node.description));
  if (shape === "text") {
    const controls = dataInput(slot, label) ?? textInput(slot, label);
    return marked("div", { class: "field" }, pointer, controls, shapeMenu(slot, shape), hint);
  }
  if (isAbsent(value) || (shape !== "entry" && !Object.keys(value).length)) {
    const start = () => (isObject(node.default) && shape === "entry" ? node.default : blank(node));
    const add = () => replace(slot, structuredClone(start()));
    const control = button(`+ ${label}`, add, { "aria-label": `Add ${label}` });
    return marked("div", { class: "addition" }, pointer, control, hint);
  }
  const remove = !required && removeButton(label, () => replace(slot, undefined));
  return marked(
    "div",
    { class: "block", role: "group", "aria-label": label },
    pointer,
    h("header", {}, h("h3", {}, label), shapeMenu(slot, shape), remove),
    hint,
    BLOCKS[shape](slot),
  );
}

/** The control without a heading, for a slot that has a section to itself. */
export function bareField(slot) {
  const shape = shapeOf(slot.node, slot.value);
  const isBare = shape === "rows" || (shape === "entry" && slot.required && slot.value);
  return isBare ? marked("div", {}, slot.pointer, BLOCKS[shape](slot)) : field(slot);
}

export function replace({ set, editor }, value) {
  set(value);
  editor.reshaped();
}

export function removeButton(label, action) {
  return button("×", action, { class: "remove", "aria-label": `Remove ${label}` });
}

/** For a field that takes several shapes, such as a number or a law to draw it from. */
function shapeMenu(slot, shape) {
  const { node, pointer, editor } = slot;
  const shapes = shapesOf(node);
  if (shapes.length < 2) return null;

  function onchange({ target: { value: next } }) {
    const value = slot.owner[slot.name];
    editor.earlierShapes.set(`${pointer} ${shape}`, value);
    const earlier = editor.earlierShapes.get(`${pointer} ${next}`);
    replace(slot, converted(value, shape, next) ?? earlier ?? blank(node, next));
  }

  const plain = allows(node, "number") || allows(node, "integer") ? "a number" : "a list";
  const options = shapes.map((own) => [own, SHAPE_NAMES[own] ?? plain]);
  return select(options, shape, { class: "shape", "aria-label": "Given as", onchange });
}

/** Values stay as they gain or lose their names. */
function converted(value, shape, next) {
  if (shape === "pairs") return Object.values(value);
  if (next !== "pairs" || !value?.length) return undefined;
  return Object.fromEntries([value].flat().map((item) => [asText(item), item]));
}
