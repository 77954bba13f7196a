// A chart's options. Each control is named after its query parameter in the API.

import { h, select } from "../dom.js";

const MAX_CASE_CHIPS = 12;
const BANDS = [
  ["", "95% interval of the mean"],
  ["quantiles", "5% to 95% of runs"],
  ["none", "none"],
];

export function controls(options, { cases, policies, parameters }, query, onChange) {
  const toggle = (name, value, label, checked = query.getAll(name).includes(value)) =>
    h("label", { class: "chip" }, h("input", { type: "checkbox", name, value, checked }), label);
  const menu = (name, label, items) =>
    h("label", { class: "option" }, label, select(items, query.get(name), { name }));
  const group = (label, chips) =>
    h("div", { class: "chips", role: "group", "aria-label": label }, h("span", {}, label), chips);
  // The first item is the API's default, which the address leaves out.
  const choices = (names) => names.map((name, place) => [place ? name : "", name]);

  function policyChip({ name, colour }) {
    const isShown = !query.has("policy") || query.has("policy", name);
    const swatch = h("span", { class: "swatch", style: `background: ${colour}` });
    return toggle("policy", name, [swatch, name], isShown);
  }

  function casePicker() {
    const numbered = cases.map((title, number) => [`${number}`, title]);
    if (cases.length > MAX_CASE_CHIPS)
      return menu("case", "Case", [["", "the first"], ...numbered]);
    // With one swept path, its name labels the row and the chips hold only its values.
    const [path] = parameters.length === 1 ? (cases[0].match(/^[\w.]+(?= = )/) ?? []) : [];
    const short = (title) => (path ? title.slice(`${path} = `.length) : title);
    const chips = numbered.map(([number, title]) => toggle("case", number, short(title)));
    return group(path ? `Only ${path}` : "Only", chips);
  }

  const until = { type: "number", name: "until", min: 1, placeholder: "all" };
  const names = policies.map(({ name }) => name);
  const available = {
    policy: policies.length > 1 && group("Policies", policies.map(policyChip)),
    case: cases.length > 1 && casePicker(),
    against: parameters.length > 1 && menu("against", "Against", choices(parameters)),
    baseline: menu("baseline", "Overtakes", choices(names)),
    x: toggle("x", "log", "Log x"),
    y: toggle("y", "log", "Log y"),
    bound: toggle("bound", "true", "Asymptotic bound"),
    until: h(
      "label",
      { class: "option" },
      "First ticks",
      h("input", { ...until, value: query.get("until") }),
    ),
    band: menu("band", "Band", BANDS),
  };
  const shown = (...wanted) =>
    wanted.filter((name) => options.includes(name)).map((name) => available[name]);

  function onchange({ currentTarget: form, target }) {
    const values = new FormData(form).getAll(target.name).filter(Boolean);
    if (target.name === "policy" && !values.length) {
      target.checked = true;
      return;
    }
    query.delete(target.name);
    const isDefault = target.name === "policy" && values.length === policies.length;
    if (!isDefault) for (const value of values) query.append(target.name, value);
    onChange(target.name);
  }

  return h(
    "form",
    { class: "controls", onchange, onsubmit: (event) => event.preventDefault() },
    h("div", {}, shown("policy", "case")),
    h("div", {}, shown("x", "y", "bound", "until", "band", "against", "baseline")),
  );
}
