import { send } from "../api.js";
import { button, h, save, toast } from "../dom.js";

// Longer tables start folded, unless they come first.
const MAX_OPEN_ROWS = 15;

export function tableSections(path, tables) {
  return tables.map((table, place) => {
    const { title, rows, row_count: count } = table;
    const size = count > 1 && h("span", { class: "count" }, `${count.toLocaleString()} rows`);
    return h(
      "details",
      { class: "card", open: place === 0 || count <= MAX_OPEN_ROWS, "aria-label": title },
      h("summary", {}, h("h2", {}, title), size),
      h("div", { class: "scroller", tabindex: 0 }, grid(table)),
      count > rows.length && h("p", {}, `These are the first ${rows.length}. Exports hold all.`),
      exportButtons(path, table.name),
    );
  });
}

export function grid({ columns, numeric, rows }) {
  const line = (tag, cells) =>
    h(
      "tr",
      {},
      cells.map((text, place) => h(tag, { class: numeric[place] && "number" }, text)),
    );
  const body = rows.map((cells) => line("td", cells));
  return h("table", {}, h("thead", {}, line("th", columns)), h("tbody", {}, body));
}

function exportButtons(path, name) {
  const written = (format) => send(`${path}/tables/${name}?format=${format}`);

  async function copy(label, format, suffix) {
    const response = await written(format);
    // Browsers offer the clipboard only on HTTPS and loopback.
    if (!navigator.clipboard) return save(`${name}.${suffix}`, await response.blob());
    await navigator.clipboard.writeText(await response.text());
    toast(`Copied as ${label}`);
  }

  return h(
    "div",
    { class: "actions quiet" },
    button("Copy Markdown", () => copy("Markdown", "markdown", "md")),
    button("Copy LaTeX", () => copy("LaTeX", "latex", "tex")),
    button("Save CSV", async () => save(`${name}.csv`, await (await written("csv")).blob())),
  );
}
