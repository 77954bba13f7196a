import { button, h, prose, save, toast } from "../dom.js";
import { scrollingTable } from "../table.js";

// Longer tables start folded, unless they come first.
const MAX_OPEN_ROWS = 15;
// The service writes these columns, with names in backticks. Others may hold users' own text.
const PROSE_COLUMNS = ["note", "reason"];

function cell(text, column) {
  return PROSE_COLUMNS.includes(column) ? prose(text) : text;
}

/**
 * `written(name, format)` fetches a whole table. `state` holds how the user has folded and sorted
 * this one, for when it is filled again.
 */
export function tableSection(table, state, written) {
  const { name, title, rows, row_count: count } = table;
  const size = count > 1 && h("span", { class: "count" }, `${count.toLocaleString()} rows`);
  const isSentence = count === 1 && table.columns.length === 1;
  const ontoggle = ({ target }) => (state.open = target.open);
  return h(
    "details",
    { class: "card", open: state.open ?? count <= MAX_OPEN_ROWS, "aria-label": title, ontoggle },
    h("summary", {}, h("h2", {}, title), size),
    isSentence ? h("p", { class: "sentence" }, rows[0]) : scrollingTable(table, state, cell),
    count > rows.length && h("p", {}, `These are the first ${rows.length}. Exports hold all.`),
    exportButtons(name, (format) => written(name, format)),
  );
}

function exportButtons(name, written) {
  async function copy(label, format, suffix) {
    const text = await (await written(format)).text();
    if (await toClipboard(text)) toast(`Copied as ${label}`);
    else save(`${name}.${suffix}`, new Blob([text]));
  }

  return h(
    "div",
    { class: "actions quiet" },
    button("Copy Markdown", () => copy("Markdown", "markdown", "md")),
    button("Copy LaTeX", () => copy("LaTeX", "latex", "tex")),
    button("Save CSV", async () => save(`${name}.csv`, await (await written("csv")).blob())),
  );
}

/** Gives whether the browser allowed it. */
async function toClipboard(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // Browsers offer that API only on HTTPS and loopback.
    const focused = document.activeElement;
    const box = h("textarea", { class: "offscreen", readonly: true }, text);
    document.body.append(box);
    box.select();
    const isCopied = document.execCommand("copy");
    box.remove();
    focused.focus();
    return isCopied;
  }
}
