import { Failure, insist } from "./failure.js";

const DEEPEST = 12;
const TOKENS = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[[\]{}]|-?\d[\d.eE+-]*/g;

/**
 * JSON.parse keeps the last of a repeated field and rounds numbers, so two readers could see two records in one text.
 * @param {string} text
 * @returns {any}
 */
export function parse(text) {
  let value;
  try {
    value = JSON.parse(text);
  } catch {
    throw new Failure("This is not a record: it is not JSON, or it is cut short.");
  }
  /** @type {Set<string>[]} */
  const open = [];
  for (const [token, string, colon] of text.matchAll(TOKENS)) {
    if (string && colon) {
      const name = JSON.parse(string);
      insist(!open.at(-1)?.has(name), `The field ${brief(name)} comes twice.`);
      open.at(-1)?.add(name);
    } else if (token === "{" || token === "[") {
      insist(open.push(new Set()) <= DEEPEST, "This is not a record: it is nested too deeply.");
    } else if (token === "}" || token === "]") {
      open.pop();
    } else if (!string && !(/^-?\d+$/.test(token) && Number.isSafeInteger(Number(token)))) {
      throw new Failure(`The number ${token.slice(0, 40)} is not written as a whole number, or is too large.`);
    }
  }
  return value;
}

/** @param {any} value @returns {string} */
export function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (isObject(value)) {
    const names = Object.keys(value).sort();
    return `{${names.map((name) => `${canonical(name)}:${canonical(value[name])}`).join(",")}}`;
  }
  const escape = (/** @type {string} */ unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value).replace(/[^ -~]/g, escape);
}

/** @param {unknown} value @returns {value is Record<string, any>} */
export function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A value that is safe to put in a sentence, however long it is. @param {unknown} value */
export function brief(value) {
  const text = value === undefined ? "nothing" : canonical(value);
  return text.length > 90 ? `${text.slice(0, 90)}…` : text;
}

/** Fail at the first place where they differ. @param {any} found @param {any} right @param {string} path */
export function insistSame(found, right, path) {
  if ((Array.isArray(found) && Array.isArray(right)) || (isObject(found) && isObject(right))) {
    const [ours, theirs] = [new Map(Object.entries(right)), new Map(Object.entries(found))];
    for (const name of new Set([...ours.keys(), ...theirs.keys()]))
      insistSame(
        theirs.get(name),
        ours.get(name),
        Array.isArray(right) ? `${path}[${name}]` : `${path}.${name.slice(0, 40)}`,
      );
  } else if (found !== right) {
    throw new Failure(`The record has ${brief(found)} as ${path}, where the seed and the rules give ${brief(right)}.`);
  }
}
