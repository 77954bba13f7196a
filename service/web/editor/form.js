// The form for a draft, with a section for each of its main parts.

import { nameOfDataset, preview } from "../data/preview.js";
import { h, prose } from "../dom.js";
import { marked } from "./errors.js";
import { bareField, fields, slotsOf } from "./fields.js";
import { datasetIds, datasetPicker, replay, replayingType } from "./files.js";
import { isObject } from "./json.js";
import { isAbsent, modelsOf, shapeOf, typeOf } from "./schema.js";
import { sweepRows } from "./sweep.js";

const BASICS = ["name", "horizon", "runs", "seed", "mode"];
// The parts of a spec that have a section of their own, if its family has them.
const SECTIONS = {
  policies: ["Policies", "All of them see the same random draws."],
  decision: ["Decision"],
};
const SWEEP = "Repeats the experiment for every combination of values.";
// A problem with more fields folds away those that are at their defaults.
const MAX_OPEN_FIELDS = 8;

/** The models of the spec and of the problem with that type. */
export function modelsFor(specs, type) {
  const problems = (spec) =>
    modelsOf(spec.properties.problem).map((problem) => ({ spec, problem }));
  const all = specs.flatMap(problems);
  return all.find(({ problem }) => type === undefined || typeOf(problem) === type);
}

export function specForm(draft, specs, editor) {
  const models = isObject(draft.problem) && modelsFor(specs, draft.problem.type);
  const slots = slotsOf(models?.spec ?? specs[0], draft, "", editor);
  const named = (...names) => names.flatMap((name) => slots.filter((slot) => slot.name === name));
  const placed = named(...BASICS, "problem", "sweep", ...Object.keys(SECTIONS));
  const others = slots.filter((slot) => !placed.includes(slot));
  const basics = h(
    "section",
    { class: "card", "aria-label": "Experiment" },
    h("h2", {}, "Experiment"),
    options([...named(...BASICS), ...others], (slot) => placed.includes(slot), "experiment"),
  );
  if (!models) return basics;

  const own = (slot) => {
    const [title, hint] = SECTIONS[slot.name];
    return section(slot.pointer, title, hint, bareField(slot));
  };
  const sections = [
    basics,
    problemSection(models.problem, draft.problem, editor),
    ...datasetIds(draft.problem)
      .flatMap((id) => editor.datasets.get(id) ?? [])
      .map(dataSection),
    ...named(...Object.keys(SECTIONS)).map(own),
  ];
  return [sections, section("/sweep", "Sweep", SWEEP, sweepRows(...named("sweep"), sections))];
}

function problemSection(model, problem, editor) {
  const slots = slotsOf(model, problem, "/problem", editor);
  const isList = ({ required, node, value }) => required && shapeOf(node, value) === "rows";
  const rest = slots.filter((slot) => !isList(slot)).toSorted((a, b) => b.required - a.required);
  const type = replayingType(model);
  const use = (dataset) => replay(problem, type, dataset, editor.datasets);
  // A file does not say whether lower is better.
  const readsFile = datasetIds(problem).length > 0;
  const isMain = ({ name, required }) =>
    required || rest.length <= MAX_OPEN_FIELDS || (name === "objective" && readsFile);
  return section("/problem", `Problem: ${typeOf(model)}`, model.description, [
    type && h("div", { class: "field" }, datasetPicker("Arms from a file", undefined, editor, use)),
    slots.filter(isList).map(bareField),
    options(rest, isMain, "problem"),
  ]);
}

function dataSection(dataset) {
  const title = nameOfDataset(dataset);
  return h("section", { class: "card", "aria-label": title }, h("h2", {}, title), preview(dataset));
}

/** Fields with their descriptions. Those that need no attention are folded away. */
function options(slots, isMain, name) {
  // A copied spec also holds all its defaults.
  const isSet = ({ value, node }) =>
    !isAbsent(value) && JSON.stringify(value) !== JSON.stringify(node.default);
  const { main = [], more } = Object.groupBy(slots, (slot) =>
    isMain(slot) || isSet(slot) ? "main" : "more",
  );
  const grid = (shown) => h("div", { class: "grid" }, fields(shown));
  const summary = h("summary", {}, "More options");
  return [grid(main), more && h("details", { "data-name": name }, summary, grid(more))];
}

function section(pointer, title, hint, body) {
  const head = [h("h2", {}, title), h("p", { class: "hint" }, prose(hint ?? ""))];
  return marked("section", { class: "card", "aria-label": title }, pointer, head, body);
}
