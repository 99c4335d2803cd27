// Who wins what in a game of BIG, given its balls and its claims.

import { completedOn } from "../../../../rounds/screens/verify/checks/bingo.js";
import { canonical } from "../../../../rounds/screens/verify/checks/json.js";
import { range, sum } from "../../../../rounds/screens/verify/checks/lists.js";
import { shareOf } from "../../../../rounds/screens/verify/checks/pools.js";

/** @typedef {import("../../../../rounds/screens/verify/checks/types.js").Pattern} Pattern */
/** @typedef {{call: number, card: number, marked: number[], numbers: number[]}} Claim With its card's numbers. */
/** @typedef {{kind: string, pattern: Pattern, prize_cents: number, within_calls: number | null}} Extra */
/** @typedef {{part1: Pattern, part2: Pattern, consolation: Pattern, levels: import("../../../../rounds/screens/verify/checks/bingo.js").Tier[], extras: Extra[]}} Terms */
/** @typedef {{part1: number, part2: number, consolation: number, jackpot: number}} Pools */
/** @typedef {{prize: string, serial: number, call: number, level: number | null, prize_cents: number}} Win */

const FULL_CARD = { title: "Full card", placements: [range(0, 9)] };

/** Zero where there is none. @param {Terms} terms @param {number} call */
function levelOf({ levels }, call) {
  return levels.findIndex((level) => level.within_calls >= call) + 1;
}

/** @param {Claim} claim @param {Pattern} pattern */
function has({ numbers, marked }, pattern) {
  return completedOn(pattern, numbers, marked) < Infinity;
}

/** @param {Terms} terms @param {number[]} balls @param {Claim} claim @returns {Win[]} */
function jackpot(terms, balls, claim) {
  const { call, card: serial, numbers } = claim;
  const now = levelOf(terms, call);
  if (!now || !has(claim, FULL_CARD)) return [];
  const filled = completedOn(FULL_CARD, numbers, balls);
  const level = filled === call ? now : Math.max(now, levelOf(terms, filled) + 1);
  const won = terms.levels[level - 1];
  return won ? [{ prize: "jackpot", serial, call, level, prize_cents: won.prize_cents }] : [];
}

/** @param {string} prize @param {number} amount @param {Claim[]} winners @returns {Win[]} */
function share(prize, amount, winners) {
  return winners.map(({ card: serial, call }) => ({
    prize,
    serial,
    call,
    level: null,
    prize_cents: shareOf(amount, winners.length),
  }));
}

/**
 * @param {Terms} terms With only the extras that are in play.
 * @param {Pools} pools With this game's part of the sales.
 * @param {number[]} balls
 * @param {Claim[]} claims
 */
export function judge(terms, pools, balls, claims) {
  const open = new Set([
    { kind: "part1", pattern: terms.part1, prize_cents: pools.part1, within_calls: null },
    { kind: "part2", pattern: terms.part2, prize_cents: pools.part2, within_calls: null },
    ...terms.extras,
  ]);
  const needsFullCard = canonical(terms.consolation.placements) === canonical(FULL_CARD.placements);
  /** @type {Win[][]} */
  const wins = [];
  let call = 0;
  while (call < balls.length) {
    call++;
    const made = claims.filter((claim) => claim.call === call);
    const jackpots = made.flatMap((claim) => jackpot(terms, balls, claim));
    wins.push(jackpots);
    for (const offer of open) {
      const winners = call <= (offer.within_calls ?? call) ? made.filter((claim) => has(claim, offer.pattern)) : [];
      if (winners.length) open.delete(offer);
      wins.push(share(offer.kind, offer.prize_cents, winners));
    }
    const consoled = made.filter((claim) =>
      jackpots.length
        ? jackpots.some((won) => won.serial === claim.card)
        : (needsFullCard || !levelOf(terms, call)) && has(claim, terms.consolation),
    );
    wins.push(share("consolation", pools.consolation, consoled));
    if (consoled.length) break;
  }
  const prizes = wins.flat();
  const paid = (/** @type {string} */ name) =>
    sum(prizes.filter((won) => won.prize === name).map((won) => won.prize_cents));
  const left = Object.entries(pools).map(([name, cents]) => [name, Math.max(0, cents - paid(name))]);
  return { lastCall: call, prizes, left: Object.fromEntries(left) };
}
