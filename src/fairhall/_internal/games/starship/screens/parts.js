// The pieces that Starship's screens share.

import { h, table } from "../../../http/screens/dom.js";
import { money, shortMoney } from "../../../http/screens/format.js";

/** @typedef {import("./types.js").Card} Card */
/** @typedef {import("./types.js").Game} Game */

/** @type {import("../../../accounts/screens/terminal/bingo.js").Layout} */
export const LAYOUT = { letters: "BINGO", columnOf: (ball) => Math.floor((ball - 1) / 15), shape: 0.72 };

/** @param {import("./types.js").Tier[]} tiers @param {number} [call] Marks the tier that this call would win. */
export function prizeTable(tiers, call) {
  const element = table(
    ["Bingo within", ">Each card"],
    tiers.map((tier) => [`${tier.within_calls} balls`, shortMoney(tier.prize_cents)]),
  );
  element.className = "tiers";
  const live = call === undefined ? -1 : tiers.findIndex((tier) => call <= tier.within_calls);
  element.querySelectorAll("tbody tr").forEach((row, place) => {
    if (place <= live) row.className = place === live ? "live" : "passed";
    if (place === live) row.ariaCurrent = "true";
  });
  return element;
}

/** @param {Game} game */
export function commitment(game) {
  return h(
    "p",
    { class: "seal" },
    `Game ${game.id}. Its seed is fixed, with this hash: `,
    h("code", {}, game.commitment),
  );
}

/** Winners, then the cards with the fewest numbers to go. @param {Card[]} cards */
export function nearestFirst(cards) {
  return cards.toSorted((a, b) => a.needs.length - b.needs.length);
}

/** @param {Game} game @param {Card} card @returns {import("../../../accounts/screens/terminal/bingo.js").Look} */
export function look(game, card) {
  const marked = game.balls.slice(0, card.won_on_call ?? undefined);
  const aim = card.needs.length <= 2 ? card.nearest : [];
  if (card.flashing) return { caption: "Touch to lock in", style: "waiting", marked, flashing: marked.slice(-1), aim };
  if (card.won_on_call) return { caption: `Won ${money(card.prize_cents)}`, style: "won", marked, aim };
  if (card.needs.length === 1) return { caption: `1 to go: ${card.needs[0]}`, style: "close", marked, aim };
  return { caption: `${card.needs.length} to go`, marked, aim };
}
