// What a new draft starts from: a question, a preset or another experiment.

import { get, getFile } from "../api.js";
import { replay, replayingType } from "./files.js";
import { modelsFor } from "./form.js";
import { blankEntry } from "./schema.js";

/** The written questions, then one for each type of problem that none of them sets up. */
export async function questions(signal) {
  const [written, { problems }] = await Promise.all([
    getFile("static/questions.json", { signal }),
    get("catalog", { signal }),
  ]);
  const others = problems
    .filter(({ type }) => written.every(({ spec }) => spec.problem.type !== type))
    .map(({ type, description }) => ({
      name: type,
      group: "Other problems",
      title: type,
      description,
    }));
  return [...written, ...others];
}

export async function firstDraft(query, specs, signal) {
  const named = (name) => encodeURIComponent(query.get(name));
  if (query.has("copy")) return get(`experiments/${named("copy")}/spec`, { signal });
  if (query.has("preset")) return get(`presets/${named("preset")}`, { signal });

  const all = await questions(signal);
  const { name, spec } = all.find((own) => own.name === query.get("question")) ?? all[0];
  const models = modelsFor(specs, spec?.problem.type ?? name);
  const draft = spec ?? { ...blankEntry(models.spec), problem: blankEntry(models.problem) };
  if (query.has("dataset")) {
    const dataset = await get(`datasets/${named("dataset")}`, { signal });
    const type = replayingType(models.problem);
    if (type) replay(draft.problem, type, dataset, new Map());
    else draft.problem.dataset = dataset.id;
  }
  return draft;
}
