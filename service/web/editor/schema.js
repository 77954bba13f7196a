// What the API's schema says that a value may be.

import { isObject } from "./json.js";

// Anything larger is easier to edit as text.
const MAX_ROWS = 30;
const MAX_CELLS = 900;

/** The schema of each family's spec, with references resolved and the catalog's examples added. */
export function specModels({ components: { schemas } }, catalog) {
  function resolve(node) {
    if (node.$ref) node.anyOf = [schemas[node.$ref.split("/").at(-1)]];
    else
      Object.values(node)
        .filter((part) => part instanceof Object)
        .forEach(resolve);
  }
  resolve(schemas);
  const entries = Object.values(catalog).flat();
  for (const model of Object.values(schemas).filter(typeOf)) {
    const fits = ({ type, example }) =>
      type === typeOf(model) && Object.keys(example).every((name) => name in model.properties);
    model.example = entries.find(fits)?.example;
  }
  return modelsOf(schemas.Spec);
}

/** The members of a union, however deeply it nests. */
export function variants(node) {
  return (node.anyOf ?? node.oneOf)?.flatMap(variants) ?? [node];
}

export function allows(node, type) {
  return variants(node).some((variant) => variant.type === type);
}

export function modelsOf(node) {
  return variants(node).filter((variant) => variant.properties);
}

export function typeOf(model) {
  return model.properties?.type?.const;
}

export function itemsOf(node) {
  return { anyOf: variants(node).flatMap(({ items }) => items ?? []) };
}

export function choicesOf(node) {
  const own = (variant) => (variant.type === "boolean" ? [true, false] : variant.enum);
  return variants(node).flatMap((variant) => own(variant) ?? variant.const ?? []);
}

/** The ways to edit a value: as `text`, an `entry`, `rows` of entries, a `matrix` or `pairs`. */
export function shapesOf(node) {
  function shape(variant) {
    if (variant.properties) return "entry";
    if (variant.additionalProperties) return "pairs";
    if (modelsOf(itemsOf(variant)).length) return "rows";
    if (allows(itemsOf(variant), "array")) return "matrix";
    // Beside entries, a word is only short for one of them.
    const isShorthand = variant.type === "string" && modelsOf(node).length;
    return variant.type === "null" || isShorthand ? [] : "text";
  }
  return [...new Set(variants(node).flatMap(shape))];
}

/** The shape that holds `value`. Text holds anything. */
export function shapeOf(node, value) {
  const isEntry = (among) => (item) => isObject(spelledOut(item, among));
  const holds = {
    entry: () => typeof value !== "number" && isEntry(node)(value),
    pairs: () => isObject(value),
    rows: () =>
      Array.isArray(value) && value.length <= MAX_ROWS && value.every(isEntry(itemsOf(node))),
    matrix: () => isMatrix(value) && value.length * value[0].length <= MAX_CELLS,
  };
  const shapes = shapesOf(node);
  return isAbsent(value) ? shapes[0] : (shapes.find((shape) => holds[shape]?.()) ?? "text");
}

export function isAbsent(value) {
  return value === undefined || value === null;
}

function isMatrix(rows) {
  const isRow = (row) => Array.isArray(row) && row.length && row.length === rows[0].length;
  return Array.isArray(rows) && rows.length > 0 && rows.every(isRow);
}

/** A bare name or chance as the object that it stands for. */
export function spelledOut(value, node) {
  const has = (type) => modelsOf(node).some((model) => typeOf(model) === type);
  if (typeof value === "string" && has(value)) return { type: value };
  if (typeof value === "number" && has("bernoulli")) return { type: "bernoulli", p: value };
  return value;
}

/** A value of that shape to start from. */
export function blank(node, shape = shapesOf(node)[0]) {
  if (shape === "entry") return blankEntry(modelsOf(node)[0]);
  if (shape === "rows") return [blank(itemsOf(node), "entry")];
  if (shape === "matrix") return [0, 1].map(() => [0, 0]);
  return shape === "pairs" ? { "": null } : undefined;
}

export function blankEntry(model) {
  const fields = (model.required ?? []).map((name) => [name, blank(model.properties[name])]);
  const filled = [["type", typeOf(model)], ...fields].filter(([, value]) => value !== undefined);
  return { ...Object.fromEntries(filled), ...structuredClone(model.example) };
}
