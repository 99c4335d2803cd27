/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

const BATCH = 500;
const encoder = new TextEncoder();

/** @param {string} text */
export function utf8(text) {
  return encoder.encode(text);
}

/** @param {string} hex */
export function fromHex(hex) {
  return Uint8Array.from(hex.match(/../g) ?? [], (pair) => parseInt(pair, 16));
}

/** @param {Bytes} bytes */
export function toHex(bytes) {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** @param {number} value @param {number} length */
export function bigEndian(value, length) {
  return fromHex(value.toString(16).padStart(2 * length, "0"));
}

/** @param {...ArrayLike<number>} parts */
export function join(...parts) {
  const joined = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    joined.set(part, offset);
    offset += part.length;
  }
  return joined;
}

/** @param {...ArrayLike<number>} parts */
export async function sha256(...parts) {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", join(...parts)));
}

/**
 * WebCrypto is slow when asked one thing at a time, and holds in memory everything that it is asked at once.
 * @template Item, Answer
 * @param {Item[]} items
 * @param {(item: Item) => Promise<Answer>} work
 */
export async function inBatches(items, work) {
  /** @type {Answer[]} */
  const answers = [];
  for (let start = 0; start < items.length; start += BATCH)
    answers.push(...(await Promise.all(items.slice(start, start + BATCH).map((item) => work(item)))));
  return answers;
}
