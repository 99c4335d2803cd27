// What the bingo games have in common.

import { insist } from "./failure.js";
import { shuffle, stream } from "./generator.js";
import { at, range, rises, sum } from "./lists.js";
import { exactly, list, shape, text, whole } from "./shapes.js";

/** @typedef {import("./types.js").Pattern} Pattern */
/** @typedef {import("./types.js").Sealed} Sealed */
/** @typedef {import("./types.js").Wager} Wager */
/** @typedef {{within_calls: number, prize_cents: number}} Tier */

/** @param {number} squares */
export function patternShape(squares) {
  return exactly({ title: text, placements: list(list(whole(0, squares - 1), 1), 1) });
}

/** @param {number} balls @param {number} least @returns {import("./shapes.js").Shape} */
export function tiersShape(balls, least) {
  const tiers = list(exactly({ within_calls: whole(1, balls), prize_cents: whole(1) }), least);
  const ordered = shape("in rising order of calls", (/** @type {Tier[]} */ all) =>
    rises(all.map((tier) => tier.within_calls)),
  );
  return (value, path) => {
    tiers(value, path);
    ordered(value, path);
  };
}

/** @param {string} seed @param {string} label @param {number} serial @param {number[][]} columns Their numbers. */
export async function dealCard(seed, label, serial, columns) {
  const bytes = stream(seed, label, serial);
  /** @type {number[][]} */
  const down = [];
  for (const column of columns) down.push(await shuffle(bytes, column, columns.length));
  return range(0, columns.length).flatMap((row) => down.map((column) => at(column, row)));
}

/** The call that completes a pattern, or Infinity. @param {Pattern} pattern @param {number[]} card @param {number[]} balls */
export function completedOn({ placements }, card, balls) {
  const calls = card.map((number) => (number === 0 ? 0 : balls.indexOf(number) + 1 || Infinity));
  const last = (/** @type {number[]} */ squares) => Math.max(...squares.map((square) => at(calls, square)));
  return Math.min(...placements.map(last));
}

/** @param {Sealed} header @param {Wager} wager */
export function allow({ settings }, { serial, stake_cents: stake }) {
  insist(stake === settings.price_cents, `Card ${serial} is staked at ${stake} cents, which is not the game's price.`);
}

/** @param {Sealed} header @param {Wager} wager */
export function prize({ prizes }, { serial }) {
  return sum(prizes.filter((won) => won.serial === serial).map((won) => won.prize_cents));
}
