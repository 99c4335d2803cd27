// HMAC_DRBG with SHA-256 (NIST SP 800-90A), and the numbers and shuffles that are read from it.

import { bigEndian, fromHex, join, utf8 } from "./bytes.js";
import { at } from "./lists.js";

/** @typedef {import("./bytes.js").Bytes} Bytes */
/** @typedef {AsyncGenerator<number, never>} Stream */

const BLOCKS_IN_A_REQUEST = 4;

/** @param {Bytes} secret */
async function hmacWith(secret) {
  const key = await crypto.subtle.importKey("raw", secret, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  /** @param {...ArrayLike<number>} parts */
  return async (...parts) => new Uint8Array(await crypto.subtle.sign("HMAC", key, join(...parts)));
}

/**
 * @param {string} seed In hex.
 * @param {string} label
 * @param {...(number | string)} context Integers, and bytes in hex.
 * @returns {Stream}
 */
export async function* stream(seed, label, ...context) {
  const parts = [
    utf8(label),
    ...context.map((part) => (typeof part === "number" ? bigEndian(part, 8) : fromHex(part))),
  ];
  const material = join(fromHex(seed), ...parts.flatMap((part) => [bigEndian(part.length, 4), part]));
  let hmac = await hmacWith(new Uint8Array(32));
  let value = new Uint8Array(32).fill(1);

  /** @param {...ArrayLike<number>} input */
  async function update(...input) {
    hmac = await hmacWith(await hmac(value, ...input));
    value = await hmac(value);
  }

  await update([0], material);
  await update([1], material);
  for (;;) {
    for (let block = 0; block < BLOCKS_IN_A_REQUEST; block++) {
      value = await hmac(value);
      yield* value;
    }
    await update([0]);
  }
}

/** The stream that decides a sealed round. @param {import("./types.js").Sealed} header @param {string} label */
export function closingStream({ seed, seal }, label) {
  return stream(seed, label, seal.root, seal.entropy);
}

/** @param {Stream} bytes @param {number} limit */
async function below(bytes, limit) {
  for (;;) {
    let [value, span] = [0, 1];
    for (; span < limit; span *= 256) value = value * 256 + (await bytes.next()).value;
    if (value < span - (span % limit)) return value % limit;
  }
}

/** The first `count` places of a shuffle. @template Item @param {Stream} bytes @param {Item[]} items */
export async function shuffle(bytes, items, count = items.length) {
  const order = [...items];
  for (let place = 0; place < count; place++) {
    const other = place + (await below(bytes, order.length - place));
    [order[place], order[other]] = [at(order, other), at(order, place)];
  }
  return order.slice(0, count);
}
