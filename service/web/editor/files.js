// Menus for a dataset and its columns, and arms that replay one.

import { nameOfDataset } from "../data/preview.js";
import { uploadButton } from "../data/upload.js";
import { h, select } from "../dom.js";
import { menu, write } from "./inputs.js";
import { choicesOf, itemsOf, modelsOf, typeOf, variants } from "./schema.js";

/** In an object that reads a dataset, every free word but its own name is a column. */
export function dataInput(slot, label) {
  const { name, node, model, owner, editor } = slot;
  if (!model?.properties.dataset || name === "name" || choicesOf(node).length) return null;
  if (name === "dataset") {
    return datasetPicker(label, slot.value, editor, ({ id }) => slot.set(id));
  }
  const fields = editor.datasets.get(owner.dataset)?.fields ?? [];
  const names = fields.map((field) => field.name);
  const isWord = (own) => variants(own)[0]?.type === "string";
  if (isWord(itemsOf(node))) return checkboxes(slot, label, names);
  if (!isWord(node)) return null;
  // A field may take a word in place of a column, which its description then quotes.
  const words = node.description?.match(/(?<=or `)\w+(?=`)/g) ?? [];
  const describe = (column) => {
    const kind = fields.find((field) => field.name === column)?.kind ?? "number";
    return kind === "number" ? `${column}` : `${column} (${kind})`;
  };
  return h("label", {}, label, menu(slot, label, [...names, ...words], describe));
}

function checkboxes(slot, label, names) {
  const chosen = [slot.value ?? []].flat();
  const chip = (value) => {
    const input = h("input", { type: "checkbox", value, checked: chosen.includes(value) });
    return h("label", { class: "chip" }, input, `${value}`);
  };

  function onchange({ currentTarget }) {
    const values = [...currentTarget.querySelectorAll(":checked")].map(({ value }) => value);
    write(slot, values.length ? values : undefined);
  }

  const chips = [...new Set([...names, ...chosen])].map(chip);
  const group = { class: "chips", role: "group", "aria-label": label, onchange };
  return h("div", group, h("span", {}, label), chips);
}

/** A menu of the stored datasets, and a button for a new one. `use` writes it into the draft. */
export function datasetPicker(label, chosen, { datasets, reshaped }, use) {
  function pick(dataset) {
    datasets.set(dataset.id, dataset);
    use(dataset);
    reshaped();
  }

  const options = [...datasets.values()].map((dataset) => [dataset.id, nameOfDataset(dataset)]);
  if (!datasets.has(chosen)) options.unshift([chosen ?? "", chosen ?? "choose…"]);
  const onchange = ({ target }) => datasets.has(target.value) && pick(datasets.get(target.value));
  return [
    h(
      "label",
      { class: "file" },
      label,
      select(options, chosen, { "aria-label": label, onchange }),
    ),
    uploadButton(pick),
  ];
}

/** The type of arm that replays a column, if the problem takes one. */
export function replayingType({ properties: { arms = {} } }) {
  return modelsOf(itemsOf(arms))
    .filter(({ properties }) => properties.dataset)
    .map(typeOf)[0];
}

/** An arm for each new column. Arms that replayed another file keep all that was typed for them. */
export function replay(problem, type, { id, columns }, datasets) {
  const earlier = [problem.arms].flat().filter((arm) => arm?.type === type);
  const kept = earlier.filter(({ column }) => columns.includes(column));
  const spare = earlier.filter((arm) => !kept.includes(arm));
  const seen = kept.flatMap((arm) => datasets.get(arm.dataset)?.columns ?? arm.column);
  const shared = ([name]) => ["block", "wrap", "gaps"].includes(name);
  const like = Object.fromEntries(Object.entries(earlier[0] ?? {}).filter(shared));
  const added = columns
    .filter((column) => !seen.includes(column))
    .map((column, place) => ({ type, ...(spare[place] ?? like), column }));
  problem.arms = [...kept, ...added].map((arm) => ({ ...arm, dataset: id }));
}

export function datasetIds(part) {
  if (!(part instanceof Object)) return [];
  const own = typeof part.dataset === "string" ? [part.dataset] : [];
  return [...new Set([...own, ...Object.values(part).flatMap(datasetIds)])];
}
