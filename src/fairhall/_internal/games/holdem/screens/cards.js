import { h } from "../../../http/screens/dom.js";

/** @type {Record<string, [string, string]>} */
const SUITS = { c: ["♣", "clubs"], d: ["♦", "diamonds"], h: ["♥", "hearts"], s: ["♠", "spades"] };
/** @type {Record<string, string>} */
const RANKS = { T: "10", J: "jack", Q: "queen", K: "king", A: "ace" };

/** @param {string} card */
function parts(card) {
  const [sign, suit] = SUITS[card.charAt(1)] ?? ["", ""];
  const rank = card.charAt(0);
  return { index: rank.replace("T", "10"), sign: `${sign}\ufe0e`, spoken: `${RANKS[rank] ?? rank} of ${suit}` };
}

/** A♥. @param {string} card */
export function cardText(card) {
  const { index, sign } = parts(card);
  return index + sign;
}

/** @param {string | null} card Null is face down. @param {string} [style] */
export function playingCard(card, style = "") {
  if (card === null) return h("span", { class: `playing-card down ${style}`, role: "img", "aria-label": "Face down" });
  const { index, sign, spoken } = parts(card);
  const attributes = {
    class: `playing-card suit-${card.charAt(1)} ${style}`,
    role: "img",
    "aria-label": spoken,
    "data-card": card,
  };
  return h(
    "span",
    attributes,
    h("span", { class: "index" }, index, h("small", {}, sign)),
    h("span", { class: "pip" }, sign),
  );
}

/** @param {(string | null)[]} cards @param {string} [style] @param {number | null} [marked] The place of a card to point out. */
export function cardRow(cards, style = "", marked = null) {
  return h(
    "span",
    { class: `card-row ${style}` },
    cards.map((card, place) => playingCard(card, place === marked ? "lit" : "")),
  );
}
