// Drafts last as long as the tab. Each step of the history has its own, so Back finds it again.

import { toast } from "../dom.js";

const UNFINISHED = "manyarms-unfinished";

/** Whether a draft was edited and has not been run since. */
export function hasUnfinished() {
  return sessionStorage.getItem(UNFINISHED) !== null;
}

/** The store of this step's draft. A step that `resumes` goes on with the unfinished one. */
export function draftStore(resumes) {
  const unfinished = resumes ? sessionStorage.getItem(UNFINISHED) : null;
  const key = history.state?.draft ?? unfinished ?? `manyarms-draft-${Date.now()}`;
  history.replaceState({ draft: key }, "");
  return {
    /** The `draft`, and the text of its JSON if that is `broken`. */
    saved: JSON.parse(sessionStorage.getItem(key)),
    save(state) {
      try {
        sessionStorage.setItem(key, JSON.stringify(state));
        sessionStorage.setItem(UNFINISHED, key);
      } catch {
        toast("This draft is too large to keep if you leave the page.");
      }
    },
    finish() {
      if (sessionStorage.getItem(UNFINISHED) === key) sessionStorage.removeItem(UNFINISHED);
    },
  };
}
