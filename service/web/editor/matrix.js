// A matrix as a grid of cells, which takes a block of them pasted from a spreadsheet.

import { button, h } from "../dom.js";
import { replace } from "./fields.js";
import { asText, typed, typedCells } from "./json.js";

export function matrix(slot) {
  const { value: rows, editor } = slot;
  const [height, width] = [rows.length, rows[0].length];
  const resized = (down, across) =>
    Array.from({ length: down }, (_, row) =>
      Array.from({ length: across }, (_, column) => rows[row]?.[column] ?? 0),
    );

  /** Writes a block from that cell on, and grows to hold it. False if the text is one cell. */
  function spread(text, top, left) {
    const block = typedCells(text);
    if (block.flat().length < 2) return false;
    const across = Math.max(...block.map((cells) => cells.length));
    const grown = resized(Math.max(height, top + block.length), Math.max(width, left + across));
    block.forEach((cells, row) => grown[top + row].splice(left, cells.length, ...cells));
    replace(slot, grown);
    return true;
  }

  function cell(value, row, column) {
    const input = h("input", {
      value: asText(value),
      placeholder: "0",
      "aria-label": `row ${row}, column ${column}`,
      "data-cell": `${row}/${column}`,
      onfocus: () => input.select(),
      oninput() {
        rows[row][column] = input.value.trim() ? typed(input.value) : 0;
        editor.changed();
      },
      // Later, when the focus has moved on and the form can be built again.
      onchange: () => setTimeout(() => input.isConnected && spread(input.value, row, column)),
      onpaste(event) {
        if (spread(event.clipboardData.getData("text"), row, column)) event.preventDefault();
      },
    });
    return h("td", {}, input);
  }

  const resize = (label, down, across) =>
    button(label, () => replace(slot, resized(down, across)), {
      "aria-label": label,
      disabled: !down || !across,
    });
  const numbers = rows[0].map((_, column) => h("th", {}, `${column}`));
  const line = (cells, row) =>
    h(
      "tr",
      {},
      h("th", {}, `${row}`),
      cells.map((value, column) => cell(value, row, column)),
    );
  return [
    h("div", { class: "matrix" }, h("table", {}, h("tr", {}, h("td"), numbers), rows.map(line))),
    h(
      "div",
      { class: "actions quiet" },
      resize("+ row", height + 1, width),
      resize("− row", height - 1, width),
      resize("+ column", height, width + 1),
      resize("− column", height, width - 1),
      h("span", {}, "or paste cells"),
    ),
  ];
}
