// The form for a draft. Problems, arms and policies take their fields from the catalog.

import { h, prose } from "../dom.js";
import { entryRows, fitsRows } from "./entries.js";
import { field, marked } from "./fields.js";
import { isObject } from "./json.js";
import { sweepRows } from "./sweep.js";
import { uploader } from "./upload.js";

const BASICS = [
  { name: "name", description: "What to call it in the list." },
  { name: "horizon", description: "The length of a run, in ticks." },
  { name: "runs", description: "Independent runs of each policy.", default: 100 },
  { name: "seed", description: "Fixes every draw. Left empty, it is drawn." },
];
const MODE = {
  name: "mode",
  description: "`simulate`, or `solve` exactly.",
  default: "simulate",
  choices: ["simulate", "solve"],
};

/** The spec with bare numbers and names written as objects, which rows can edit. */
export function spelledOut(spec) {
  if (!isObject(spec)) throw new Error("A spec is a JSON object.");
  const expand = (items, kind, toObject) =>
    items.map((item) => (typeof item === kind ? toObject(item) : item));
  const { problem, policies = [] } = spec;
  if (Array.isArray(policies)) spec.policies = expand(policies, "string", (type) => ({ type }));
  if (Array.isArray(problem?.arms)) {
    const arms = expand(problem.arms, "number", (p) => ({ type: "bernoulli", p }));
    if (fitsRows(arms)) problem.arms = arms;
  }
  return spec;
}

export function specForm(draft, catalog, editor) {
  const type = draft.problem?.type ?? "stochastic";
  const entry = isObject(draft.problem) && catalog.problems.find((entry) => entry.type === type);
  const ofFamily = (entries) => entries.filter(({ family }) => family === entry.family);
  const explained = (owner, pointer) => (parameter) =>
    field(owner, pointer, parameter, editor.changed, { explained: true });
  const basics = entry?.family === "markov" ? [...BASICS, MODE] : BASICS;
  const first = h(
    "section",
    { class: "card" },
    h("h2", {}, "Experiment"),
    h("div", { class: "grid" }, basics.map(explained(draft, ""))),
  );
  if (!entry) return [first];

  const { problem } = draft;
  const hasArmRows = ["stochastic", "bayesian"].includes(type) && fitsRows(problem.arms);
  const parameters = entry.parameters.filter(({ name }) => name !== "arms" || !hasArmRows);
  const isMain = (parameter) => isChosen(draft, parameter);
  const problemGrid = (shown) =>
    h("div", { class: "grid" }, shown.map(explained(problem, "/problem")));
  const others = parameters.filter((parameter) => !isMain(parameter));
  const arms = [
    hasArmRows && entryRows(problem.arms, "/problem/arms", "arm", ofFamily(catalog.arms), editor),
    type === "stochastic" && uploader(draft, editor),
  ];
  const policies = fitsRows(draft.policies)
    ? entryRows(draft.policies, "/policies", "policy", ofFamily(catalog.policies), editor)
    : field(draft, "", { name: "policies" }, editor.changed);
  return [
    first,
    section(`Problem: ${type}`, "/problem", entry.description, [
      hasArmRows ? marked("div", { class: "arms" }, "/problem/arms", arms) : arms,
      problemGrid(parameters.filter(isMain)),
      others.length > 0 && h("details", {}, h("summary", {}, "More options"), problemGrid(others)),
    ]),
    section("Policies", "/policies", "All of them see the same random draws.", policies),
    section(
      "Sweep",
      "/sweep",
      "Repeats the experiment for every combination of values.",
      sweepRows(draft, sweepablePaths(draft, parameters, ofFamily(catalog.policies)), editor),
    ),
  ];
}

function section(title, pointer, hint, body) {
  const head = [h("h2", {}, title), h("p", { class: "hint" }, prose(hint))];
  return marked("section", { class: "card", "aria-label": title }, pointer, head, body);
}

/** Whether a parameter needs attention. A copied spec also holds all its defaults. */
function isChosen({ problem }, { name, required, default: fallback }) {
  const isSet = name in problem && JSON.stringify(problem[name]) !== JSON.stringify(fallback);
  return required || isSet || (name === "objective" && problem.arms?.[0]?.type === "trace");
}

function sweepablePaths(draft, parameters, policyTypes) {
  const policyPaths = (policy, place) =>
    (policyTypes.find(({ type }) => type === policy?.type)?.parameters ?? [])
      .filter(({ name }) => name !== "label")
      .map(({ name }) => `policies.${place}.${name}`);
  return [
    ...parameters.filter(({ name }) => name !== "arms").map(({ name }) => `problem.${name}`),
    ...[draft.policies].flat().flatMap(policyPaths),
    "horizon",
  ];
}
