// The public API. Paths are relative, so the page also works behind a proxy's prefix.

import { ask, h } from "./dom.js";

const KEY = "manyarms-key";
let keyDialog = null;

export class ApiError extends Error {
  /** `status` is 0 if nothing answered. */
  constructor(status, { detail, errors = [] }) {
    super(detail);
    this.status = status;
    this.errors = errors;
  }

  /** Whether asking again later may succeed. */
  get isPassing() {
    return this.status === 0 || this.status >= 500;
  }
}

async function askForKey(wasRefused) {
  const why = wasRefused ? "That key was refused." : "This service needs a key.";
  const input = h("input", { name: "key", type: "password", required: true, pattern: "[ -~]+" });
  const body = [
    h("p", {}, `${why} The page keeps it until you close this tab.`),
    h("label", { class: "field" }, "API key", input),
  ];
  const answer = await ask("Enter your key", body, "Continue");
  keyDialog = null;
  if (!answer) throw new ApiError(401, { detail: "This service needs a key. Reload to enter it." });
  sessionStorage.setItem(KEY, answer.get("key").trim());
}

export async function send(path, options = {}) {
  const key = sessionStorage.getItem(KEY);
  const headers = { ...options.headers, ...(key && { Authorization: `Bearer ${key}` }) };
  const response = await fetch(`v1/${path}`, { ...options, headers }).catch(() => {
    options.signal?.throwIfAborted();
    throw new ApiError(0, { detail: "The service does not answer." });
  });
  if (response.ok) return response;
  if (response.status === 401) {
    // Requests that fail together share one dialog.
    if (key === sessionStorage.getItem(KEY)) await (keyDialog ??= askForKey(Boolean(key)));
    return send(path, options);
  }
  const fallback = { detail: `The service answered ${response.status}.` };
  throw new ApiError(response.status, await response.json().catch(() => fallback));
}

export async function get(path, options) {
  return (await send(path, options)).json();
}

export function post(path, body, signal) {
  const headers = { "Content-Type": "application/json" };
  return get(path, { method: "POST", headers, body: JSON.stringify(body), signal });
}

/** Submits a spec, and goes to its experiment. */
export async function launch(spec) {
  const { id } = await post("experiments", spec);
  location.hash = `#/experiments/${id}`;
}
