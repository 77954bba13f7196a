// A sweep: dotted paths into the spec, and the values that they take.

import { field } from "./fields.js";
import { isObject } from "./json.js";
import { pairs } from "./pairs.js";
import { shapeOf } from "./schema.js";

const UNSWEPT = /\b(name|label|mode|vary|checkpoints)\b/;

/** Once item `place` of the list at `pointer` is gone, swept paths follow the items that moved. */
export function followRemoval(draft, pointer, place) {
  if (!isObject(draft.sweep)) return;
  const list = `${pointer.slice(1).replaceAll("/", ".")}.`;
  const rows = Object.entries(draft.sweep).flatMap(([path, values]) => {
    const [number, ...rest] = path.slice(list.length).split(".");
    if (!path.startsWith(list) || !(number >= place)) return [[path, values]];
    return number > place ? [[list + [number - 1, ...rest].join("."), values]] : [];
  });
  if (rows.length) draft.sweep = Object.fromEntries(rows);
  else delete draft.sweep;
}

/** Suggests the path of every field in the form's other `sections`. */
export function sweepRows(slot, sections) {
  if (shapeOf(slot.node, slot.value) !== "pairs") return field(slot);
  const paths = sections
    .flatMap((section) => [...section.querySelectorAll("[data-pointer]")])
    .map(({ dataset }) => dataset.pointer.slice(1).replaceAll("/", "."))
    .filter((path) => !UNSWEPT.test(path));
  return pairs(slot, { keyName: "path", known: [...new Set(paths)] });
}
