// Draws the charts that the API builds.

import { get, RETRY_MS } from "../api.js";
import { alertBox, button, fill, h, remember, save } from "../dom.js";
import { latest } from "../timing.js";
import { controls } from "./controls.js";
import { embed } from "./library.js";

// These choices mean the same in every chart, so they survive a change of chart.
const SHARED_OPTIONS = ["case", "policy", "y"];
const MIN_WIDTH = 240;
const PNG_SCALE = 2;
const RESIZE_MS = 150;

/** `address(route, parameters)` is where the API has this experiment's `route`. */
export function chartSection(address, list, query, onPolicies, signal) {
  let chart = list.items.find(({ name }) => name === query.get("chart")) ?? list.items[0];
  let drawn = null;
  const options = h("div");
  const canvas = h("div", { class: "chart", "aria-busy": "true" });

  function fetchSpec(tooltips, signal) {
    const view = new URLSearchParams([...query].filter(([name]) => chart.options.includes(name)));
    view.set("width", Math.max(MIN_WIDTH, canvas.clientWidth));
    view.set("tooltips", tooltips);
    return get(address(`charts/${chart.name}`, view), { signal });
  }

  const redraw = latest(async (signal) => {
    // The old chart stays until the new one is whole, so the page does not jump.
    const figure = h("div", { "data-chart": chart.name });
    try {
      const next = await embed(figure, await fetchSpec(true, signal));
      signal.throwIfAborted();
      drawn?.finalize();
      drawn = next;
      fill(canvas, figure);
    } catch (error) {
      signal.throwIfAborted();
      fill(canvas, alertBox(error.message));
      if (error.isPassing) redraw(RETRY_MS);
    }
    canvas.ariaBusy = null;
  }, signal);

  /** Dims the chart meanwhile, unlike a refresh that the user did not ask for. */
  function update(delay) {
    canvas.ariaBusy = "true";
    redraw(delay);
  }

  function showOptions() {
    const onChange = (name) => {
      remember(query);
      update();
      if (name === "policy") onPolicies();
    };
    fill(options, controls(chart.options, list, query, onChange));
  }

  function choose(next) {
    chart = next;
    for (const name of [...query.keys()]) if (!SHARED_OPTIONS.includes(name)) query.delete(name);
    query.set("chart", chart.name);
    remember(query);
    showOptions();
    update();
  }

  function download(label, suffix, render) {
    return button(label, async () => {
      save(`${chart.name}.${suffix}`, await render(await fetchSpec(false)));
    });
  }

  showOptions();
  onWidthChange(canvas, signal, () => update(drawn ? RESIZE_MS : 0));
  signal.addEventListener("abort", () => drawn?.finalize());
  const element = h(
    "section",
    { class: "card", "aria-label": "Charts" },
    tabs(list.items, chart, choose),
    options,
    canvas,
    h(
      "div",
      { class: "actions quiet" },
      h("span", {}, "Save this chart as"),
      download("SVG", "svg", asSvg),
      download("PNG", "png", asPng),
      download("Vega-Lite", "vl.json", (spec) => new Blob([JSON.stringify(spec)])),
    ),
  );
  return { element, redraw };
}

function tabs(charts, chosen, choose) {
  const tab = (chart) => {
    const radio = { type: "radio", name: "chart", checked: chart === chosen };
    return h("label", {}, h("input", { ...radio, onchange: () => choose(chart) }), chart.title);
  };
  return h("div", { class: "tabs", role: "radiogroup", "aria-label": "Chart" }, charts.map(tab));
}

/** Also calls back once the element is first laid out. */
function onWidthChange(element, signal, callback) {
  let width = 0;
  const observer = new ResizeObserver(() => {
    if (element.clientWidth !== width) callback();
    width = element.clientWidth;
  });
  observer.observe(element);
  signal.addEventListener("abort", () => observer.disconnect());
}

async function rendered(spec, render) {
  const { view, finalize } = await embed(h("div"), spec);
  return render(view).finally(finalize);
}

async function asSvg(spec) {
  return new Blob([await rendered(spec, (view) => view.toSVG())], { type: "image/svg+xml" });
}

async function asPng(spec) {
  const canvas = await rendered(spec, (view) => view.toCanvas(PNG_SCALE));
  return new Promise((resolve) => canvas.toBlob(resolve));
}
