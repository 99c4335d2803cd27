import { Refusal } from "../../../http/screens/api.js";

const UNSTARTED = "The check could not be started. Load this page again.";

/** The worker that last finished, kept because loading one takes longer than most checks. @type {Worker | null} */
let idle = null;

/**
 * @param {import("./worker.js").Job} job
 * @param {AbortSignal} until After it, the work stops and no answer comes.
 * @returns {Promise<import("./worker.js").Findings>}
 */
export function checkInBackground(job, until) {
  return new Promise((resolve, reject) => {
    if (until.aborted) return;
    const worker = idle ?? new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    idle = null;
    const stop = () => worker.terminate();
    until.addEventListener("abort", stop);
    worker.onmessage = ({ data: { findings, trouble } }) => {
      if (until.aborted) return;
      until.removeEventListener("abort", stop);
      idle = worker;
      if (findings) resolve(findings);
      else reject(new Refusal(422, "unchecked", trouble));
    };
    worker.onerror = (event) => {
      event.preventDefault();
      stop();
      if (!until.aborted) reject(new Refusal(503, "unchecked", UNSTARTED));
    };
    worker.postMessage(job);
  });
}
