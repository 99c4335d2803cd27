/** A check that did not pass. Its message is the reason, as a sentence. */
export class Failure extends Error {}

/** @param {unknown} condition @param {string} reason @returns {asserts condition} */
export function insist(condition, reason) {
  if (!condition) throw new Failure(reason);
}

/**
 * Run checks that name each step as it passes. Whatever goes wrong, foreseen or not, is a failure.
 * @param {(pass: (sentence: string) => void) => Promise<import("./types.js").Proven | null>} checks
 * @returns {Promise<import("./types.js").Report>}
 */
export async function report(checks) {
  /** @type {string[]} */
  const passed = [];
  try {
    return { passed, failure: null, proven: await checks((sentence) => passed.push(sentence)) };
  } catch (error) {
    const failure = error instanceof Failure ? error.message : `The check broke off: ${error}`;
    return { passed, failure, proven: null };
  }
}
