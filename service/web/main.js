// Shows the view that the address names. All of a view's state is in the address.

import { RETRY_MS } from "./api.js";
import { alertBox, toast } from "./dom.js";
import { pause } from "./timing.js";
import { datasetsView } from "./views/datasets.js";
import { editorView } from "./views/editor.js";
import { experimentView } from "./views/experiment.js";
import { listView } from "./views/list.js";
import { presetsView } from "./views/presets.js";
import { questionsView } from "./views/questions.js";

const VIEWS = new Map([
  ["presets", presetsView],
  ["datasets", datasetsView],
  ["questions", questionsView],
  ["new", editorView],
  ["experiments", experimentView],
]);

const main = document.querySelector("main");
let visit = new AbortController();

async function show() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const [, path, search] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  const [name, id] = path.split("/");
  const tab = name === "questions" ? "new" : path;
  for (const link of document.querySelectorAll(".masthead nav a")) {
    link.ariaCurrent = link.getAttribute("href") === `#/${tab}` ? "page" : null;
  }
  // Each visit has its own root, so a late answer cannot draw over the next view.
  const root = document.createElement("div");
  main.replaceChildren(root);
  try {
    await (VIEWS.get(name) ?? listView)(root, { id, query: new URLSearchParams(search), signal });
  } catch (error) {
    if (signal.aborted) return;
    root.replaceChildren(alertBox(error.message));
    if (!error.isPassing) return;
    await pause(RETRY_MS);
    if (!signal.aborted) show();
  }
}

addEventListener("hashchange", () => {
  show();
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
});

// Buttons leave their failures to this one place.
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  if (event.reason.name !== "AbortError") toast(event.reason.message);
});

show();
