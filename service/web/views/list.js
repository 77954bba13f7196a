import { get } from "../api.js";
import { alertBox, fill, h, heading, remember, select } from "../dom.js";
import { pageLinks, pageQuery } from "../paging.js";
import { actions, badge, isActive, nameOf, progress } from "../status.js";
import { latest, moment } from "../timing.js";
import { FIRST_PRESET, presetCard } from "./presets.js";

const STATES = ["queued", "running", "succeeded", "failed", "cancelled"];
const BUSY_MS = 700;
const IDLE_MS = 4000;
const TYPING_MS = 200;

export async function listView(root, { query, signal }) {
  const list = h("ul", { class: "card experiments", "aria-label": "Experiments" });
  const below = h("div");
  const trouble = h("div");
  const presets = await get("presets", { signal });

  const refresh = latest(async (signal) => {
    try {
      const page = await get(`experiments?${pageQuery(query)}`, { signal });
      fill(trouble);
      showRows(list, page.items, () => refresh());
      showBelow(below, page, query, presets.items);
      refresh(page.items.some(isActive) ? BUSY_MS : IDLE_MS);
    } catch (error) {
      signal.throwIfAborted();
      fill(trouble, alertBox(error.message));
      if (error.isPassing) refresh(IDLE_MS);
    }
  }, signal);

  function filter({ target: { name, value } }) {
    query.delete("page_token");
    if (value.trim()) query.set(name, value.trim());
    else query.delete(name);
    remember(query);
    refresh(TYPING_MS);
  }

  const create = h("a", { class: "button primary", href: "#/new" }, "New experiment");
  fill(
    root,
    h("div", { class: "title" }, heading("Experiments"), create),
    h("search", { class: "filters", oninput: filter }, filters(query)),
    trouble,
    list,
    below,
  );
  refresh();
}

function filters(query) {
  const label = "Search by name";
  const value = query.get("name");
  const states = [["", "Any status"], ...STATES.map((state) => [state, state])];
  return [
    h("input", { type: "search", name: "name", value, placeholder: label, "aria-label": label }),
    select(states, query.get("status"), { name: "status", "aria-label": "Status" }),
  ];
}

/** Rows stay in place while their status does, so that polling never takes the focus away. */
function showRows(list, experiments, refresh) {
  const key = (experiment) => `${experiment.id} ${isActive(experiment)}`;
  const wanted = new Set(experiments.map(key));
  for (const item of [...list.children]) if (!wanted.has(item.dataset.key)) item.remove();
  experiments.forEach((experiment, place) => {
    if (list.children[place]?.dataset.key !== key(experiment)) {
      list.insertBefore(row(experiment, key(experiment), refresh), list.children[place] ?? null);
    }
    const state = list.children[place].querySelector(".state");
    fill(state, badge(experiment), experiment.status === "running" && progress(experiment));
    state.title = (experiment.error ?? experiment.message ?? "").replaceAll("`", "");
  });
}

function row(experiment, key, refresh) {
  const { id, created_at: created } = experiment;
  return h(
    "li",
    { "data-key": key },
    h(
      "div",
      {},
      h("a", { class: "name", href: `#/experiments/${id}` }, nameOf(experiment)),
      h("time", { datetime: created }, moment(created)),
    ),
    h("div", { class: "state" }),
    h("div", { class: "actions" }, actions(experiment, { onCancel: refresh, onDelete: refresh })),
  );
}

function showBelow(below, page, query, presets) {
  const isEmpty = page.items.length === 0;
  const key = `${isEmpty} ${page.next_page_token} ${query}`;
  if (below.dataset.key === key) return;
  below.dataset.key = key;
  const nothing = query.size
    ? h("p", { class: "empty" }, "No experiment matches.")
    : welcome(presets);
  fill(below, isEmpty && nothing, pageLinks("#/", query, page, "experiments"));
}

function welcome(presets) {
  return h(
    "section",
    { class: "empty" },
    h("h2", {}, "No experiments yet"),
    h("p", {}, "See when it pays to measure an arm before using it. The study takes seconds."),
    presets.filter(({ name }) => name === FIRST_PRESET).map(presetCard),
    h("a", { href: "#/presets" }, "See all presets"),
  );
}
