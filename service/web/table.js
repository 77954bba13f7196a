// Tables of text that sort, and that say when they are wider than the screen.

import { button, fill, h } from "./dom.js";

// Longer cells wrap, and shorter ones stay on one line.
const LONG_TEXT = 30;

/**
 * A click on a heading sorts the rows by that column, and another reverses them.
 * `state` lets that and the scrolling outlast the table. `show` gives a cell's content.
 */
export function scrollingTable({ columns, numeric, rows, footer = [] }, state = {}, show = String) {
  const cell = (text, place) => {
    const style = numeric[place] ? "number" : text.length > LONG_TEXT && "long";
    return h("td", { class: style }, show(text, columns[place]));
  };
  const line = (cells) => h("tr", {}, cells.map(cell));
  const body = h("tbody");

  function arrange() {
    const place = columns.indexOf(state.column);
    const direction = state.sign > 0 ? "ascending" : "descending";
    headings.forEach((heading, at) => (heading.ariaSort = at === place ? direction : null));
    const byColumn = (a, b) => state.sign * compare(a[place], b[place]);
    fill(body, (place < 0 ? rows : rows.toSorted(byColumn)).map(line));
  }

  function sort(column) {
    Object.assign(state, { column, sign: state.column === column ? -state.sign : 1 });
    arrange();
  }

  const title = (text) => (rows.length > 1 ? button(text, () => sort(text)) : text);
  const headings = columns.map((text, place) =>
    h("th", { class: numeric[place] && "number" }, title(text)),
  );
  arrange();
  const head = h("thead", {}, h("tr", {}, headings));
  return scroller(h("table", {}, head, body, h("tfoot", {}, footer.map(line))), headings, state);
}

/** Cells are text, such as "1,878 ± 13" or a name. */
function compare(first, second) {
  const [a, b] = [first, second].map((text) => parseFloat(text.replaceAll(",", "")));
  return a - b || first.localeCompare(second, "en", { numeric: true });
}

function scroller(table, headings, state) {
  const hint = h("p", { class: "hint hidden-columns" });
  const box = h("div", { class: "scroller", tabindex: 0, onscroll }, table);

  function count() {
    const edge = box.getBoundingClientRect().right + 1;
    const hidden = headings.filter((own) => own.getBoundingClientRect().right > edge).length;
    // The line keeps its height at the far end, so the table does not jump under the finger.
    hint.hidden = box.scrollWidth <= box.clientWidth;
    fill(hint, hidden > 0 && `Scroll for ${hidden} more column${hidden > 1 ? "s" : ""} →`);
  }

  function onscroll() {
    state.scroll = [box.scrollLeft, box.scrollTop];
    count();
  }

  function onresize() {
    if (state.scroll) box.scrollTo(...state.scroll);
    requestAnimationFrame(count);
  }

  new ResizeObserver(onresize).observe(box);
  return [hint, box];
}
