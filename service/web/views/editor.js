// A new experiment. The form and the JSON edit one draft, which the API checks as it changes.

import { get, getFile, launch, post, RETRY_MS } from "../api.js";
import { alertBox, button, fill, h, heading } from "../dom.js";
import { draftStore, hasUnfinished } from "../editor/drafts.js";
import { ownErrors, showErrors } from "../editor/errors.js";
import { datasetIds } from "../editor/files.js";
import { specForm } from "../editor/form.js";
import { isObject, pretty } from "../editor/json.js";
import { specModels } from "../editor/schema.js";
import { firstDraft } from "../editor/starts.js";
import { followRemoval } from "../editor/sweep.js";
import { duration, latest } from "../timing.js";

const TYPING_MS = 250;

export async function editorView(root, { query, signal }) {
  if (!query.size && !history.state?.draft && !hasUnfinished()) {
    return location.replace("#/questions");
  }
  const store = draftStore(!query.size);
  const documents = [getFile("openapi.json", { signal }), get("catalog", { signal })];
  const specs = specModels(...(await Promise.all(documents)));
  let draft = store.saved?.draft ?? (await firstDraft(query, specs, signal));
  const datasets = await knownDatasets(draft, signal);
  const removed = (pointer, place) => followRemoval(draft, pointer, place);
  const editor = { changed, reshaped, removed, datasets, earlierShapes: new Map() };

  const form = h("div", { class: "stack" });
  const verdict = h("div", { class: "verdict", role: "status" });
  const syntax = h("div", { class: "syntax", id: "syntax" });
  const source = h("textarea", {
    "aria-label": "Spec as JSON",
    "aria-describedby": syntax.id,
    spellcheck: "false",
    oninput() {
      readSource();
      keep();
    },
  });

  /** Sends the draft, unless the page already knows that it is not what the user typed. */
  async function submit(send) {
    const errors = ownErrors(form);
    if (form.inert) fill(verdict, h("p", {}, "The form waits until the JSON is mended."));
    else if (errors.length) complain({ errors });
    else await send().catch(complain);
  }

  const check = latest(
    (signal) =>
      submit(async () => {
        const { estimate } = await post("validate", draft, signal);
        showErrors(form, [], draft);
        fill(verdict, cost(estimate));
      }),
    signal,
  );

  function complain(error) {
    if (error.name === "AbortError") return;
    const { errors = [], message } = error;
    const unplaced = showErrors(form, errors, draft).map(({ detail }) => detail);
    const marked = errors.length > unplaced.length && "Correct what is marked in the form.";
    const messages = errors.length ? [...unplaced, marked].filter(Boolean) : [message];
    fill(verdict, messages.map(alertBox));
    if (error.isPassing) check(RETRY_MS);
  }

  function keep() {
    store.save({ draft, broken: form.inert ? source.value : null });
    check(TYPING_MS);
  }

  function changed() {
    source.value = pretty(draft);
    keep();
  }

  function reshaped() {
    rebuild();
    changed();
  }

  function rebuild() {
    keepingPlace(form, () => fill(form, specForm(draft, specs, editor)));
  }

  function readSource() {
    const { spec, fault } = parseSpec(source.value);
    // An edit of the form would replace the text that is being mended.
    form.inert = !spec;
    source.ariaInvalid = spec ? null : "true";
    fill(syntax, !spec && [alertBox(fault), button("Go back to the last valid JSON", revert)]);
    if (!spec) return;
    draft = spec;
    rebuild();
  }

  function revert() {
    source.value = pretty(draft);
    readSource();
    keep();
  }

  async function run() {
    await submit(async () => {
      await launch(draft);
      store.finish();
    });
    root.querySelector("[aria-invalid]")?.focus();
    form.querySelector(".error span")?.scrollIntoView({ block: "center" });
  }

  const launcher = [verdict, button("Run experiment", run, { class: "primary" })];
  const side = h(
    "aside",
    { class: "stack" },
    h("section", { class: "card launcher", "aria-label": "Estimate" }, launcher),
    h("section", { class: "card source" }, h("h2", {}, "As JSON"), source, syntax),
  );
  const restart = h("a", { class: "button", href: "#/questions" }, "Ask another question");
  fill(
    root,
    h("div", { class: "title" }, heading("New experiment"), restart),
    h("div", { class: "editor" }, form, side),
  );
  rebuild();
  source.value = store.saved?.broken ?? pretty(draft);
  if (typeof store.saved?.broken === "string") readSource();
  check();
}

/** The newest datasets, and any older one that the draft reads, by id. */
async function knownDatasets(draft, signal) {
  const { items } = await get("datasets?page_size=100", { signal });
  const older = datasetIds(draft).filter((id) => items.every((item) => item.id !== id));
  // An id that is not found gets its error when the draft is checked.
  const find = (id) => get(`datasets/${encodeURIComponent(id)}`, { signal }).catch(() => []);
  const all = [...items, ...(await Promise.all(older.map(find)))].flat();
  return new Map(all.map((dataset) => [dataset.id, dataset]));
}

function parseSpec(text) {
  try {
    const spec = JSON.parse(text);
    return isObject(spec) ? { spec } : { fault: "A spec is a JSON object." };
  } catch (error) {
    return { fault: error.message };
  }
}

/** Through `rebuild`, what was unfolded stays so, and the same control keeps the focus. */
function keepingPlace(form, rebuild) {
  const all = (selector) => [...form.querySelectorAll(selector)];
  const place = (control) =>
    `${control.closest("[data-pointer]")?.dataset.pointer} ${control.ariaLabel}`;
  const focused = place(document.activeElement);
  const unfolded = all("details[open]").map(({ dataset }) => dataset.name);
  rebuild();
  for (const details of all("details")) details.open = unfolded.includes(details.dataset.name);
  all("[aria-label]")
    .find((control) => place(control) === focused)
    ?.focus();
}

function cost({ cases, cpu_seconds: seconds, memory_bytes: bytes }) {
  const facts = {
    Cases: cases.toLocaleString(),
    "CPU time": `${seconds < 0.1 ? "" : "≈ "}${duration(seconds)}`,
    Memory: `≈ ${Math.ceil(bytes / 1e6).toLocaleString()} MB`,
  };
  const fact = ([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value));
  return h("dl", {}, Object.entries(facts).map(fact));
}
