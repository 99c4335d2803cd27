// What a value must look like before any rule reads it.

import { Failure, insist } from "./failure.js";
import { brief, isObject } from "./json.js";

/** @typedef {(value: any, path: string) => void} Shape */

/** @param {string} wanted @param {(value: any) => boolean} fits @returns {Shape} */
export function shape(wanted, fits) {
  return (value, path) => {
    if (!fits(value)) throw new Failure(`The record has ${brief(value)} as ${path}, which must be ${wanted}.`);
  };
}

/** @param {number} least @param {number} [most] */
export function whole(least, most = Infinity) {
  const wanted = `a whole number from ${least}${most < Infinity ? ` to ${most}` : ""}`;
  return shape(wanted, (value) => Number.isInteger(value) && value >= least && value <= most);
}

/** @param {string} wanted @param {RegExp} pattern */
export function matching(wanted, pattern) {
  return shape(wanted, (value) => typeof value === "string" && pattern.test(value));
}

/** @param {number} bytes */
export function hex(bytes) {
  return matching(`${bytes} bytes in lower-case hex`, new RegExp(`^[0-9a-f]{${2 * bytes}}$`));
}

/** @param {...unknown} choices */
export function oneOf(...choices) {
  return shape(choices.map(brief).join(" or "), (value) => choices.includes(value));
}

/** @param {Shape} inner @returns {Shape} */
export function orNull(inner) {
  return (value, path) => value === null || inner(value, path);
}

/** @param {Shape} item @param {number} [least] @returns {Shape} */
export function list(item, least = 0) {
  const outer = shape(
    least ? `a list of ${least} or more` : "a list",
    (value) => Array.isArray(value) && value.length >= least,
  );
  return (value, path) => {
    outer(value, path);
    for (const [place, member] of value.entries()) item(member, `${path}[${place}]`);
  };
}

/** An object with these fields, and perhaps others. @param {Record<string, Shape>} fields @returns {Shape} */
export function having(fields) {
  return (value, path) => {
    if (!path) insist(isObject(value), "This is not a record: it is not a JSON object.");
    shape("an object", isObject)(value, path);
    for (const [name, field] of Object.entries(fields)) {
      const place = path ? `${path}.${name}` : name;
      insist(Object.hasOwn(value, name), `The record lacks ${place}.`);
      field(value[name], place);
    }
  };
}

/** An object with these fields and no others. @param {Record<string, Shape>} fields @returns {Shape} */
export function exactly(fields) {
  const listed = having(fields);
  return (value, path) => {
    listed(value, path);
    const stray = Object.keys(value).find((name) => !Object.hasOwn(fields, name));
    if (stray !== undefined) throw new Failure(`The field ${brief(stray)} does not belong in ${path || "a record"}.`);
  };
}

/** For what is compared whole with a derived value, or has a shape that depends on the game. @type {Shape} */
export const anything = () => {};
export const text = shape("text", (value) => typeof value === "string");
export const time = matching("a time in UTC", /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z$/);
export const cents = whole(0);
export const rate = whole(0, 10_000);
