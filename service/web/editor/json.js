// JSON as people read and type it.

const LINE_LENGTH = 46;

export function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Indented JSON in which short objects, and each row of a matrix, keep to one line. */
export function pretty(value, indent = "") {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const isList = Array.isArray(value);
  const [open, close] = isList ? "[]" : "{}";
  const inner = `${indent}  `;
  const items = Object.entries(value).map(
    ([key, item]) => (isList ? "" : `${JSON.stringify(key)}: `) + pretty(item, inner),
  );
  const line = open + items.join(", ") + close;
  const isRow = isList && value.every((item) => typeof item === "number");
  if (isRow || (indent + line).length <= LINE_LENGTH) return line;
  return `${open}\n${items.map((item) => inner + item).join(",\n")}\n${indent}${close}`;
}

export function asText(value) {
  return typeof value === "string" ? value : pretty(value);
}

/** A value as one would type it: a plain list needs no brackets, if it is clearly a list. */
export function asLine(value, isList) {
  const isPlain = Array.isArray(value) && value.every((item) => !(item instanceof Object));
  if (!isPlain || value.length < (isList ? 1 : 2)) return asText(value);
  return value.map((item) => JSON.stringify(item)).join(", ");
}

/** Undefined if the text is not JSON, allowing for numbers such as .5. */
function parsed(text) {
  try {
    return JSON.parse(text.replaceAll(/"(?:\\.|[^"\\])*"|(?<![\w.])\.(?=\d)/g, withZero));
  } catch {
    return undefined;
  }
}

function withZero(match) {
  return match === "." ? "0." : match;
}

/** What is not JSON stays text: a word is meant as one, and a slip is for the API to name. */
export function typed(text) {
  const value = parsed(text);
  return value === undefined ? text.trim() : value;
}

/** The same, for a list whose brackets may be left out. Semicolons part the rows of a matrix. */
export function typedList(text) {
  const whole = typed(text);
  if (whole instanceof Object) return whole;
  if (text.includes(";")) return parts(text, ";").map(typedList);
  const bracketed = parsed(`[${text}]`);
  if (bracketed) return bracketed;
  const isSpaced = parts(text, /\s/).every((part) => typeof parsed(part) === "number");
  return parts(text, isSpaced ? /\s/ : ",").map(typed);
}

/** For a field that takes one value or a list. */
export function typedOneOrMore(text) {
  return parsed(text) === undefined && /[,;]/.test(text) ? typedList(text) : typed(text);
}

/** A whole number has no decimal mark, so its commas can only part thousands. */
export function typedWhole(text) {
  return typed(/^\s*\d{1,3}(,\d{3})+\s*$/.test(text) ? text.replaceAll(",", "") : text);
}

/** The rows of a block of cells, as a spreadsheet copies them or as people type them. */
export function typedCells(text) {
  const whole = parsed(text);
  if (Array.isArray(whole)) return whole.every(Array.isArray) ? whole : [whole];
  if (!text.includes("\t")) return parts(text, /[;\n]/).map((row) => [typedList(row)].flat());
  // Between tabs, a comma is a decimal mark unless it may part thousands.
  const number = (cell) => cell.replace(/^(?!-?[1-9]\d{0,2},\d{3}$)(-?\d+),(\d+)$/, "$1.$2");
  const cells = (row) => row.split("\t").map((cell) => typed(number(cell.trim()) || "0"));
  return text.split(/\r?\n/).filter(Boolean).map(cells);
}

function parts(text, separator) {
  return text.split(separator).filter((part) => part.trim());
}
