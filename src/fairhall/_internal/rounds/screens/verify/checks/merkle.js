// The tree hash and the audit path of RFC 6962.

import { fromHex, inBatches, sha256, toHex, utf8 } from "./bytes.js";
import { canonical } from "./json.js";
import { at, range } from "./lists.js";

/** @typedef {import("./bytes.js").Bytes} Bytes */
/** @typedef {import("./types.js").Wager} Wager */

/** @param {Wager} wager */
const leaf = (wager) => sha256([0], utf8(canonical(wager)));

/** @param {Bytes} left @param {Bytes} right */
const node = (left, right) => sha256([1], left, right);

/** Pairing from the left, and carrying an odd hash up, builds the same tree as splitting at a power of two. @param {Wager[]} wagers */
export async function rootOf(wagers) {
  let level = await inBatches(wagers, leaf);
  while (level.length > 1) {
    const below = level;
    level = await inBatches(range(0, Math.ceil(below.length / 2)), async (place) => {
      const [left, right] = [at(below, 2 * place), below[2 * place + 1]];
      return right ? node(left, right) : left;
    });
  }
  return toHex(level[0] ?? (await sha256()));
}

/**
 * The root that a path leads to, or null if it is not the path of that leaf in a tree of that size.
 * @param {Wager} wager @param {number} index @param {number} count @param {string[]} path
 */
export async function rootFrom(wager, index, count, path) {
  if (index >= count) return null;
  const beside = path.map(fromHex);
  let hash = await leaf(wager);
  for (let place = index, width = count; width > 1; place = Math.floor(place / 2), width = Math.ceil(width / 2)) {
    if (place % 2 === 0 && place === width - 1) continue;
    const other = beside.shift();
    if (!other) return null;
    hash = await (place % 2 ? node(other, hash) : node(hash, other));
  }
  return beside.length ? null : toHex(hash);
}
