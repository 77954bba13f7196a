// The first step of a new experiment.

import { fill, h, heading, prose } from "../dom.js";
import { hasUnfinished } from "../editor/drafts.js";
import { questions } from "../editor/starts.js";

export async function questionsView(root, { signal }) {
  const groups = Map.groupBy(await questions(signal), ({ group }) => group);
  const card = ({ name, title, description }) =>
    h(
      "a",
      { class: "card question", href: `#/new?question=${name}` },
      h("h3", {}, title),
      h("p", {}, prose(description)),
    );
  const links = h(
    "div",
    { class: "actions" },
    hasUnfinished() && h("a", { class: "button primary", href: "#/new" }, "Go on with your draft"),
    h("a", { class: "button", href: "#/presets" }, "Start from a preset"),
  );
  fill(
    root,
    h("div", { class: "title" }, heading("What do you want to find out?"), links),
    [...groups].map(([group, items]) =>
      h(
        "section",
        { class: "questions" },
        h("h2", {}, group),
        h("div", { class: "gallery" }, items.map(card)),
      ),
    ),
  );
}
