// How a stored file was read.

import { h, prose } from "../dom.js";
import { scrollingTable } from "../table.js";

const SHOWN_ROWS = 5;
const SHOWN_VALUES = 4;

export function nameOfDataset({ id, name, rows }) {
  return `${name ?? `Dataset ${id.slice(0, 8)}`} (${rows.toLocaleString("en")} rows)`;
}

export function preview({ columns, means, fields, first_rows: rows, notes }) {
  function summary({ name, kind, distinct, values }) {
    if (kind === "number") {
      return `mean ${means[columns.indexOf(name)].toLocaleString("en", { maximumSignificantDigits: 5 })}`;
    }
    if (kind === "time") return "time";
    return distinct > SHOWN_VALUES ? `${distinct} values` : values.join(", ");
  }

  const gaps = fields.map(({ gaps: count }) =>
    count ? `${count} gap${count > 1 ? "s" : ""}` : "",
  );
  const table = {
    columns: fields.map(({ name }) => name),
    numeric: fields.map(({ kind }) => kind === "number"),
    rows: rows.slice(0, SHOWN_ROWS).map((cells) => cells.map((cell) => cell ?? "")),
    footer: [fields.map(summary), ...(gaps.some(Boolean) ? [gaps] : [])],
  };
  return [
    h("div", { class: "preview" }, scrollingTable(table)),
    notes.map(({ message }) => h("p", { class: "hint" }, prose(message))),
  ];
}
