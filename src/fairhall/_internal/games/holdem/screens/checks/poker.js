import { at } from "../../../../rounds/screens/verify/checks/lists.js";

/** @typedef {{strength: number, category: string, cards: string[]}} Hand The greater strength wins. */

const RANKS = "23456789TJQKA";
const CATEGORIES = [
  "high-card",
  "one-pair",
  "two-pair",
  "three-of-a-kind",
  "straight",
  "flush",
  "full-house",
  "four-of-a-kind",
  "straight-flush",
  "royal-flush",
];
/** @type {Record<string, string>} */
const BY_MATCHES = {
  11111: "high-card",
  22111: "one-pair",
  22221: "two-pair",
  33311: "three-of-a-kind",
  33322: "full-house",
  44441: "four-of-a-kind",
};

export const DECK = [...RANKS].flatMap((rank) => [..."cdhs"].map((suit) => rank + suit));

/** @param {string} card */
const rankOf = (card) => RANKS.indexOf(card.charAt(0));

/** @param {string[]} five @returns {Hand} */
function handOf(five) {
  const matches = (/** @type {string} */ card) => five.filter((other) => other[0] === card[0]).length;
  const cards = five.toSorted((a, b) => matches(b) - matches(a) || rankOf(b) - rankOf(a));
  let category = BY_MATCHES[cards.map(matches).join("")] ?? "";
  if (category === "high-card") {
    const ranks = cards.map((card) => card[0]).join("");
    if (ranks === "A5432") cards.push(...cards.splice(0, 1));
    const straight = ranks === "A5432" || RANKS.includes([...ranks].reverse().join(""));
    const flush = new Set(cards.map((card) => card[1])).size === 1;
    if (straight && flush) category = ranks === "AKQJT" ? "royal-flush" : "straight-flush";
    else if (straight || flush) category = flush ? "flush" : "straight";
  }
  const strength = cards.reduce((sum, card) => sum * RANKS.length + rankOf(card), CATEGORIES.indexOf(category));
  return { strength, category, cards };
}

/** @param {string[]} cards @param {number} count @returns {string[][]} */
function choices(cards, count) {
  if (count === 0) return [[]];
  return cards.flatMap((card, place) => choices(cards.slice(place + 1), count - 1).map((rest) => [card, ...rest]));
}

/** The first of the best. @param {Hand[]} hands */
export function strongest(hands) {
  return hands.reduce((best, hand) => (hand.strength > best.strength ? hand : best), at(hands, 0));
}

/** @param {string[]} cards Five to seven. */
export function bestHand(cards) {
  return strongest(choices(cards, 5).map(handOf));
}

/** Every pair, by lower card and then higher, with the higher first. @param {string[]} cards In the deck's order. */
export function pairsOf(cards) {
  return choices(cards, 2).map((pair) => pair.toReversed());
}

/** @param {Hand} hand */
export function isFourOfAKindOrBetter({ category }) {
  return CATEGORIES.indexOf(category) >= CATEGORIES.indexOf("four-of-a-kind");
}
