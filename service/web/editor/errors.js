// Shows the API's errors where they point.

import { fill, h, prose } from "../dom.js";
import { asText } from "./json.js";

const POSITION = /^At character (\d+): /;
const OWN_INPUTS =
  ":scope > label > *, :scope > .matrix input, :scope.pair > .fields > .field > label > *";

let nextId = 0;

/** A box that takes the errors at `pointer`, and any inside it that nothing nearer takes. */
export function marked(tag, attributes, pointer, ...children) {
  const error = h("p", { class: "error", id: `error-${nextId++}` });
  return h(tag, { ...attributes, "data-pointer": pointer }, children, error);
}

/** Follows a part of the draft that has been renamed. */
export function movePointers(box, pointer) {
  const { length } = box.dataset.pointer;
  for (const { dataset } of [box, ...box.querySelectorAll("[data-pointer]")]) {
    dataset.pointer = pointer + dataset.pointer.slice(length);
  }
}

/** The pairs that the form itself refuses, since the draft cannot hold them. */
export function ownErrors(form) {
  const refused = [...form.querySelectorAll("input:invalid")];
  return [...Map.groupBy(refused, (input) => input.closest(".pair"))].map(([box, [input]]) => ({
    box,
    detail: input.validity.customError ? input.validationMessage : "Fill in this row, or remove it",
  }));
}

function isWithin(pointer, outer) {
  return `${pointer}/`.startsWith(`${outer}/`);
}

/** Puts each error at the nearest box on its path. Gives those that have no box. */
export function showErrors(form, errors, draft) {
  const boxes = [...form.querySelectorAll("[data-pointer]")];
  // The fault of a pair may be its key's or its value's, so the whole row takes it.
  const boxOf = ({ box, pointer }) =>
    box ??
    boxes.find((own) => own.matches(".pair") && own.dataset.pointer === pointer) ??
    boxes.findLast(({ dataset }) => isWithin(pointer, dataset.pointer));
  const placed = Map.groupBy(errors, boxOf);
  for (const input of form.querySelectorAll("[aria-invalid]")) input.ariaInvalid = null;
  for (const box of boxes) {
    const own = placed.get(box) ?? [];
    const output = fill(
      box.lastElementChild,
      own.map((error) => message(error, box, draft)),
    );
    if (!own.length) continue;
    box.closest("details")?.setAttribute("open", "");
    for (const input of box.querySelectorAll(OWN_INPUTS)) {
      const cell = `${box.dataset.pointer}/${input.dataset.cell}`;
      if (input.dataset.cell && !own.some(({ pointer }) => isWithin(cell, pointer))) continue;
      input.ariaInvalid = "true";
      input.setAttribute("aria-describedby", output.id);
    }
  }
  return placed.get(undefined) ?? [];
}

function message({ pointer, detail }, box, draft) {
  const value = pointer && valueAt(draft, pointer);
  const position = detail.match(POSITION)?.[1] - 1;
  if (position >= 0 && typeof value === "string") {
    const rest = value.slice(position);
    const [fault] = rest.match(/^(\w+|.?)/s);
    const echo = [value.slice(0, position), h("mark", {}, fault || " "), rest.slice(fault.length)];
    return h("span", {}, h("code", { class: "echo" }, echo), prose(detail));
  }
  // Among the many values of one input, the wrong one is named by itself rather than by its path.
  const isPart = pointer !== box.dataset.pointer && ["string", "number"].includes(typeof value);
  return h("span", {}, isPart && `“${asText(value)}”: `, prose(detail));
}

function valueAt(draft, pointer) {
  const keys = pointer.split("/").slice(1);
  return keys.reduce((part, key) => part?.[key.replaceAll("~1", "/").replaceAll("~0", "~")], draft);
}
