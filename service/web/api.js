// The public API. Paths are relative, so the page also works behind a proxy's prefix.

import { ask, h } from "./dom.js";

/** How long to wait before asking again, after an error that may pass. */
export const RETRY_MS = 2000;

const KEY = "manyarms-key";
// Advice to call a route is for programs.
const ROUTE_ADVICE = /\s*\b(GET|POST|DELETE) \/v1\/.*/;
let keyDialog = null;

export class ApiError extends Error {
  /** `status` is 0 if nothing answered. */
  constructor(status, { detail, errors = [] }) {
    // `detail` would repeat the errors with their pointers.
    super((errors.map((error) => error.detail).join(". ") || detail).replace(ROUTE_ADVICE, ""));
    this.status = status;
    this.errors = errors.filter(({ pointer }) => typeof pointer === "string");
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

async function request(address, options = {}) {
  const key = sessionStorage.getItem(KEY);
  const headers = { ...options.headers, ...(key && { Authorization: `Bearer ${key}` }) };
  const response = await fetch(address, { ...options, headers }).catch(() => {
    options.signal?.throwIfAborted();
    throw new ApiError(0, { detail: "The service does not answer." });
  });
  if (response.ok) return response;
  if (response.status === 401) {
    // Requests that fail together share one dialog.
    if (key === sessionStorage.getItem(KEY)) await (keyDialog ??= askForKey(Boolean(key)));
    return request(address, options);
  }
  const fallback = { detail: `The service answered ${response.status}.` };
  throw new ApiError(response.status, await response.json().catch(() => fallback));
}

export function send(path, options) {
  return request(`v1/${path}`, options);
}

export function get(path, options) {
  return getFile(`v1/${path}`, options);
}

/** JSON from anywhere in the service. */
export async function getFile(address, options) {
  return (await request(address, options)).json();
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
