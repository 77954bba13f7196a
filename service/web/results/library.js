// Vega, which is large, and so loads only for an experiment's view.

import { ApiError } from "../api.js";

// With `ast`, Vega interprets expressions, and the page's policy can go on forbidding `eval`.
const EMBEDDING = { actions: false, renderer: "svg", ast: true };

let failures = 0;

/** Gives whether it loaded. A browser remembers a failed import, so each try has its own address. */
export function loadLibrary() {
  return import(failures ? `../vega.js?try=${failures}` : "../vega.js").then(
    () => true,
    () => {
      failures++;
      return false;
    },
  );
}

export async function embed(element, spec) {
  if (!(await loadLibrary())) throw new ApiError(0, { detail: "The chart library did not load." });
  return window.vegaEmbed(element, spec, EMBEDDING);
}
