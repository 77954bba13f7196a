export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/**
 * Wraps `task(signal)` so that only its newest call counts: a call waits `delay` milliseconds,
 * and is aborted by the next one or by leaving the view.
 */
export function latest(task, viewSignal) {
  let current = new AbortController();
  return async (delay = 0) => {
    current.abort();
    current = new AbortController();
    const signal = AbortSignal.any([current.signal, viewSignal]);
    await pause(delay);
    try {
      if (!signal.aborted) await task(signal);
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  };
}

export function duration(seconds) {
  if (seconds < 0.1) return "under 0.1 s";
  if (seconds < 90) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min`;
  return `${(seconds / 3600).toFixed(1)} h`;
}

export function moment(timestamp) {
  return new Date(timestamp).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}
