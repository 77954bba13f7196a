// The tables and charts of an experiment, which can be refreshed in place while it runs.

import { get, RETRY_MS, send } from "../api.js";
import { alertBox, fill, h } from "../dom.js";
import { latest } from "../timing.js";
import { chartSection } from "./chart.js";
import { tableSection } from "./tables.js";

/** What was found stands above the chart: so does the ranked table, if there is only one case. */
function isOpening({ name }, tables) {
  const isOneCase = tables.some((own) => own.name === "answer" && own.row_count === 1);
  return name === "answer" || name === "decision" || (name === "policies" && isOneCase);
}

/** `refresh()` draws what there is now, and gives the list of charts. */
export function report(path, query, { partial, signal }) {
  const [above, middle, below] = [0, 1, 2].map(() => h("div", { class: "stack" }));
  const states = new Map();
  let chart = null;

  function address(route, parameters = []) {
    const all = new URLSearchParams(parameters);
    if (partial) all.set("partial", true);
    return `${path}/${route}?${all}`;
  }

  const policies = () => [...query].filter(([name]) => name === "policy");
  const written = (name, format) =>
    send(address(`tables/${name}`, [...policies(), ["format", format]]));

  const showTables = latest(async (signal) => {
    try {
      const { items } = await get(address("tables", policies()), { signal });
      const opens = (table) => isOpening(table, items);
      const section = (table) => {
        const isFirst = table === items[0];
        if (!states.has(table.name)) states.set(table.name, isFirst ? { open: true } : {});
        return tableSection(table, states.get(table.name), written);
      };
      fill(above, items.filter(opens).map(section));
      fill(below, items.filter((table) => !opens(table)).map(section));
    } catch (error) {
      signal.throwIfAborted();
      fill(above, alertBox(error.message));
      fill(below);
      if (error.isPassing) showTables(RETRY_MS);
    }
  }, signal);

  async function showChart(list) {
    const key = JSON.stringify(list);
    if (key === chart?.key) return chart.redraw();
    chart?.visit.abort();
    const visit = new AbortController();
    const both = AbortSignal.any([signal, visit.signal]);
    chart = { key, visit, ...chartSection(address, list, query, showTables, both) };
    fill(middle, chart.element);
  }

  async function refresh() {
    const list = await get(address("charts"), { signal });
    await showTables();
    if (list.items.length) await showChart(list);
    return list.items;
  }

  return { element: h("div", { class: "stack" }, above, middle, below), refresh };
}
