// The API's tokens only lead to older pages, so the address keeps the trail that leads back.

import { h } from "./dom.js";

const TOKEN = "page_token";

function withTrail(query, trail) {
  const others = [...query].filter(([name]) => name !== TOKEN);
  return new URLSearchParams([...others, ...trail.map((token) => [TOKEN, token])]);
}

/** The query that asks the API for the address's page. */
export function pageQuery(query) {
  return withTrail(query, query.getAll(TOKEN).slice(-1));
}

export function pageLinks(path, query, { next_page_token: next }, noun) {
  const trail = query.getAll(TOKEN);
  const link = (label, tokens) =>
    h("a", { class: "button", href: `${path}?${withTrail(query, tokens)}` }, `${label} ${noun}`);
  return h(
    "div",
    { class: "actions" },
    trail.length > 0 && link("Newer", trail.slice(0, -1)),
    next && link("Older", [...trail, next]),
  );
}
