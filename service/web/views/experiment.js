import { get, RETRY_MS, send } from "../api.js";
import { alertBox, button, fill, h, heading, prose, save } from "../dom.js";
import { loadLibrary } from "../results/library.js";
import { report } from "../results/report.js";
import { actions, badge, isActive, nameOf, progress } from "../status.js";
import { duration, moment, pause } from "../timing.js";

// The service answers sooner if the experiment ends.
const WAIT = { Prefer: "wait=0.4" };
const LIVE_MS = 1000;
// Partial results take time from the experiment, so they rest this many times as long as they take.
const LIVE_REST = 10;
const NOTHING_YET = 409;

export async function experimentView(root, { id, query, signal }) {
  const path = `experiments/${encodeURIComponent(id)}`;
  loadLibrary();
  let experiment = await get(path, { signal });
  const top = h("div", {}, header(experiment));
  const state = h("div");
  const results = h("div", { class: "stack" });
  fill(root, top, h("div", { class: "stack" }, state, results));

  if (isActive(experiment)) {
    const running = new AbortController();
    drawLive(path, query, results, AbortSignal.any([signal, running.signal]));
    experiment = await follow(path, experiment, state, signal).finally(() => running.abort());
    fill(top, header(experiment));
    fill(state);
  }
  if (experiment.status === "failed") {
    fill(results, alertBox(`This experiment failed. ${experiment.error}`));
    return;
  }
  const partial = experiment.status === "cancelled";
  const { element, refresh } = report(path, query, { partial, signal });
  fill(state, h("p", { class: "hint", "aria-busy": "true" }, "Loading the results…"));
  try {
    const charts = await refresh();
    const hasRuns = charts.some(({ name }) => name === "regret");
    const label = partial && partialLabel("It was cancelled. These are the runs that had ended.");
    fill(results, label, element, dataSection(path, partial, hasRuns));
  } catch (error) {
    if (error.status !== NOTHING_YET) throw error;
    fill(results, h("p", { class: "empty" }, "It was cancelled before it had any results."));
  }
  fill(state);
}

function partialLabel(text) {
  return h("p", { class: "notice" }, h("strong", {}, "Partial results. "), text);
}

/** Draws what has been computed, again and again until `signal` ends it. */
async function drawLive(path, query, box, signal) {
  const { element, refresh } = report(path, query, { partial: true, signal });
  const label = partialLabel("They will change as more runs end.");
  await pause(LIVE_MS);
  while (!signal.aborted) {
    const start = performance.now();
    try {
      await refresh();
      if (!signal.aborted && !element.isConnected) fill(box, label, element);
    } catch (error) {
      // The progress above reports an outage.
      if (error.status !== NOTHING_YET && !error.isPassing) throw error;
    }
    await pause(Math.max(LIVE_MS, LIVE_REST * (performance.now() - start)));
  }
}

function header(experiment) {
  const {
    id,
    created_at: created,
    started_at: started,
    finished_at: finished,
    status,
  } = experiment;
  const seconds = (new Date(finished) - new Date(started)) / 1000;
  const facts = [moment(created), status === "succeeded" && `took ${duration(seconds)}`];
  const onDelete = () => (location.hash = "#/");
  return h(
    "div",
    { class: "title" },
    h(
      "div",
      {},
      heading(nameOf(experiment)),
      h(
        "p",
        { class: "facts" },
        !isActive(experiment) && badge(experiment),
        h("span", {}, facts.filter(Boolean).join(", ")),
        h("code", {}, id),
      ),
    ),
    h("div", { class: "actions" }, actions(experiment, { onDelete })),
  );
}

/** Shows progress until the experiment ends, through any restart of the service. */
async function follow(path, experiment, body, signal) {
  let message = experiment.message;
  while (isActive(experiment)) {
    const note = message && h("p", {}, prose(message));
    fill(body, h("div", { class: "card waiting" }, badge(experiment), progress(experiment), note));
    try {
      experiment = await get(path, { signal, headers: WAIT });
      message = experiment.message;
    } catch (error) {
      if (!error.isPassing) throw error;
      message = `${error.message} Trying again…`;
      await pause(RETRY_MS);
    }
  }
  return experiment;
}

function dataSection(path, partial, hasRuns) {
  const download = (label, route, name) =>
    button(label, async () => save(name, await (await send(`${path}/${route}`)).blob()));
  return h(
    "section",
    { class: "card bar", "aria-label": "Data" },
    h("h2", {}, "Download the data"),
    h(
      "div",
      { class: "actions" },
      !partial && download("Results as CSV", "results.csv", "results.csv"),
      download("Results as JSON", `results?partial=${partial}`, "results.json"),
      !partial && hasRuns && download("Every run", "runs.csv", "runs.csv"),
      download("Spec", "spec", "spec.json"),
    ),
  );
}
