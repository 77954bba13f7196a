import { get, launch } from "../api.js";
import { button, fill, h, heading, prose } from "../dom.js";

export const FIRST_PRESET = "measure-use";

export function presetCard({ name, description }) {
  const run = async () => launch(await get(`presets/${name}`));
  return h(
    "article",
    { class: "card preset", "aria-label": name },
    h("div", {}, h("h2", {}, name), h("p", {}, prose(description))),
    h(
      "div",
      { class: "actions" },
      button("Run", run, { class: "primary" }),
      h("a", { class: "button", href: `#/new?preset=${name}` }, "Edit"),
    ),
  );
}

export async function presetsView(root, { signal }) {
  const { items } = await get("presets", { signal });
  const rank = ({ name }) => (name === FIRST_PRESET ? "" : name);
  items.sort((a, b) => rank(a).localeCompare(rank(b)));
  fill(
    root,
    heading("Presets"),
    h("p", { class: "lead" }, "Ready experiments. Run one as it is, or edit it first."),
    h("div", { class: "gallery" }, items.map(presetCard)),
  );
}
