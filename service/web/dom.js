// Building blocks of the views. Strings only ever become text nodes, never markup.

const TOAST_MS = 4000;
let toastTimer;

/** An element. `on…` properties are listeners, and absent children are skipped. */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value || value === 0) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** A button that ignores clicks while its action is under way. */
export function button(label, action, attributes = {}) {
  async function onclick(event) {
    const element = event.currentTarget;
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    try {
      await action(event);
    } finally {
      element.ariaBusy = null;
    }
  }
  return h("button", { type: "button", onclick, ...attributes }, label);
}

/** A menu of `[value, label]` pairs. */
export function select(options, chosen, attributes) {
  const items = options.map(([value, label]) => new Option(label, value, false, value === chosen));
  return h("select", attributes, items);
}

export function heading(title) {
  document.title = `${title} · manyarms`;
  return h("h1", {}, title);
}

export function alertBox(message) {
  return h("p", { class: "alert", role: "alert" }, prose(message));
}

/** A message of the API, whose names are in backticks. */
export function prose(message) {
  return message.split("`").map((part, number) => (number % 2 ? h("code", {}, part) : part));
}

export function toast(message) {
  const box = fill(document.getElementById("toast"), prose(message));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(box), TOAST_MS);
}

export function save(name, blob) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Records a view's state in the address, without a step in the history. */
export function remember(query) {
  const [path] = (location.hash || "#/").split("?");
  history.replaceState(history.state, "", query.size ? `${path}?${query}` : path);
}

/** Opens a dialog, which lasts until it is closed or the view is left. */
export function modal(title, body, ...buttons) {
  const dismiss = button("Back", () => dialog.close());
  const actions = h("div", { class: "actions" }, dismiss, buttons);
  const form = h("form", { method: "dialog" }, h("h2", {}, title), body, actions);
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
  addEventListener("hashchange", () => dialog.close(), { once: true });
  return dialog;
}

/** Asks a question in a dialog. Gives the form's data, or null if it is dismissed. */
export function ask(title, body, verb, kind = "primary") {
  const dialog = modal(title, body, h("button", { value: "yes", class: kind }, verb));
  const answer = () => (dialog.returnValue ? new FormData(dialog.firstChild) : null);
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(answer())));
}
