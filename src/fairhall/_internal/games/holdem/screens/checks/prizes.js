// Who wins what in a Hold'em draw, given its table and the pairs sold.

import { at, range, sum } from "../../../../rounds/screens/verify/checks/lists.js";
import { shareOf } from "../../../../rounds/screens/verify/checks/pools.js";
import { bestHand, DECK, isFourOfAKindOrBetter, strongest } from "./poker.js";

/** @typedef {{opponents: string[][], board: string[]}} Table */
/** @typedef {{prize: string, hands: string[], shares: number, share_cents: number}} Award */

/** @param {string[]} dealt @returns {Table} */
export function tableOf(dealt) {
  return {
    opponents: range(0, 4).map((seat) => [at(dealt, seat), at(dealt, seat + 4)]),
    board: [9, 10, 11, 13, 15].map((place) => at(dealt, place)),
  };
}

/** @param {Table} table */
export function handToBeat({ opponents, board }) {
  return strongest(opponents.map((cards) => bestHand([...cards, ...board])));
}

/** @param {string} pair */
function order(pair) {
  return pair.split(" ").reduce((place, card) => place * DECK.length + DECK.indexOf(card), 0);
}

/** The prizes that are won, each with its pairs. @param {Table} table @param {string[]} pairs Such as "Qc 5c", each once. */
export function winners(table, pairs) {
  const [toBeat, boardAlone] = [handToBeat(table).strength, bestHand(table.board).strength];
  const sold = pairs
    .toSorted((a, b) => order(a) - order(b))
    .map((pair) => ({ pair, ...bestHand([...pair.split(" "), ...table.board]) }));
  /** @param {typeof sold} hands */
  function best(hands) {
    const most = Math.max(...hands.map((hand) => hand.strength));
    return hands.filter((hand) => hand.strength === most);
  }
  const A = sold.filter((hand) => hand.strength > toBeat);
  const B = A.length ? [] : best(sold);
  const C = best(
    sold.filter((hand) => isFourOfAKindOrBetter(hand) && hand.strength > boardAlone && hand.strength <= toBeat),
  );
  return Object.entries({ A, B, C })
    .map(([prize, hands]) => ({ prize, hands: hands.map((hand) => hand.pair) }))
    .filter(({ hands }) => hands.length);
}

/** @param {string} prize */
export const poolFor = (prize) => (prize === "C" ? "jackpot" : "pool");

/**
 * @param {Table} table
 * @param {Map<string, number>} held The shares on each pair sold.
 * @param {{pool: number, jackpot: number}} pools With this draw's part of the stakes.
 * @returns {Award[]}
 */
export function judge(table, held, pools) {
  return winners(table, [...held.keys()]).map(({ prize, hands }) => {
    const shares = sum(hands.map((pair) => held.get(pair) ?? 0));
    return { prize, hands, shares, share_cents: shareOf(pools[poolFor(prize)], shares) };
  });
}
