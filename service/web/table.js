// Tables of text that sort, and that say when they are wider than the screen.

import { button, fill, h } from "./dom.js";

/**
 * A click on a heading sorts the rows by that column, and another reverses them.
 * `order` holds the choice, so that it can outlast the table. `show` gives a cell's content.
 */
export function scrollingTable({ columns, numeric, rows, footer = [] }, order = {}, show = String) {
  const kind = (place) => ({ class: numeric[place] && "number" });
  const line = (cells) =>
    h(
      "tr",
      {},
      cells.map((text, place) => h("td", kind(place), show(text))),
    );
  const body = h("tbody");

  function arrange() {
    const place = columns.indexOf(order.column);
    const direction = order.sign > 0 ? "ascending" : "descending";
    headings.forEach((heading, at) => (heading.ariaSort = at === place ? direction : null));
    const byColumn = (a, b) => order.sign * compare(a[place], b[place]);
    fill(body, (place < 0 ? rows : rows.toSorted(byColumn)).map(line));
  }

  function sort(column) {
    Object.assign(order, { column, sign: order.column === column ? -order.sign : 1 });
    arrange();
  }

  const title = (text) => (rows.length > 1 ? button(text, () => sort(text)) : text);
  const headings = columns.map((text, place) => h("th", kind(place), title(text)));
  arrange();
  const head = h("thead", {}, h("tr", {}, headings));
  return scroller(h("table", {}, head, body, h("tfoot", {}, footer.map(line))), headings);
}

/** Cells are text, such as "1,878 ± 13" or a name. */
function compare(first, second) {
  const [a, b] = [first, second].map((text) => parseFloat(text.replaceAll(",", "")));
  return a - b || first.localeCompare(second, "en", { numeric: true });
}

function scroller(table, headings) {
  const hint = h("p", { class: "hint hidden-columns" });
  const box = h("div", { class: "scroller", tabindex: 0, onscroll: count }, table);

  function count() {
    const edge = box.getBoundingClientRect().right + 1;
    const hidden = headings.filter((own) => own.getBoundingClientRect().right > edge).length;
    // The line keeps its height at the far end, so the table does not jump under the finger.
    hint.hidden = box.scrollWidth <= box.clientWidth;
    fill(hint, hidden > 0 && `Scroll for ${hidden} more column${hidden > 1 ? "s" : ""} →`);
  }

  new ResizeObserver(() => requestAnimationFrame(count)).observe(box);
  return [hint, box];
}
