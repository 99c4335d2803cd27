// The poker table. It shows what the server has dealt, so a screen switched on in mid-deal is at the right card at once.

import { sound } from "../../../http/screens/comfort.js";
import { fill, h } from "../../../http/screens/dom.js";
import { playingCard } from "./cards.js";
import { describeAwards } from "./result.js";

/** @typedef {import("./types.js").Draw} Draw */

const STREETS = ["Shuffling", "The opponents' cards", "The flop", "The turn", "The river"];
const BURN_SECONDS = 0.7;
const CARD_SECONDS = 0.25;

/**
 * @param {import("./board.js").LiveBoard} live
 * @param {(draw: number) => string[] | null} [pocket] On a player's own screen: their cards in that draw, if they have any.
 */
export function pokerTable(live, pocket = undefined) {
  const seats = [1, 2, 3, 4].map((number) => {
    const cards = h("span", { class: "card-row" });
    return {
      cards,
      element: h("div", { class: `seat seat-${number}` }, cards, h("span", { class: "name" }, `Opponent ${number}`)),
    };
  });
  const yours = h("span", { class: "card-row" });
  const yourSeat = h("div", { class: "seat yours" }, yours, h("span", { class: "name" }, "Your ticket"));
  const [board, burned] = [h("div", { class: "card-row community" }), h("span", { class: "card-row burned" })];
  const [title, headline, detail] = [h("p", { class: "label" }), h("h2"), h("p", { class: "detail" })];
  const felt = h(
    "div",
    { class: "felt" },
    seats.map((seat) => seat.element),
    board,
    h("div", { class: "seat burn" }, burned, h("span", { class: "name" }, "Burned")),
    yourSeat,
  );
  const element = h(
    "section",
    { class: "poker", "aria-label": "The table" },
    felt,
    h("div", { class: "verdict", role: "status" }, title, headline, detail),
  );
  let shown = "";
  let number = 0;

  /** Add the cards that a place lacks. @param {HTMLElement} place @param {(string | null)[]} cards @param {number | null} delay Null puts them there at once. */
  function deal(place, cards, delay) {
    for (const [later, card] of cards.slice(place.children.length).entries()) {
      const dealt = playingCard(card, delay === null ? "" : "arriving");
      dealt.style.setProperty("--delay", `${(delay ?? 0) + later * CARD_SECONDS}s`);
      place.append(dealt);
    }
  }

  /** @param {Draw} draw @param {boolean} watched Whether this screen saw the moment before. */
  function lay(draw, watched) {
    if (draw.number !== number)
      for (const place of [board, burned, yours, ...seats.map((seat) => seat.cards)]) fill(place);
    number = draw.number;
    /** @param {number} seconds */
    const after = (seconds) => (watched ? seconds : null);
    seats.forEach((seat, place) => deal(seat.cards, draw.opponents[place] ?? [], after(place * 2 * CARD_SECONDS)));
    const own = pocket?.(draw.number);
    yourSeat.hidden = own === null;
    if (own)
      fill(
        yours,
        own.map((card) => playingCard(card)),
      );
    else deal(yours, draw.street ? [null, null] : [], after(8 * CARD_SECONDS));
    deal(burned, Array(Math.max(0, draw.street - 1)).fill(null), after(0));
    deal(board, draw.board, after(BURN_SECONDS));
    felt.classList.toggle("decided", draw.to_beat !== null);
    felt.classList.toggle("watched", watched);
    seats.forEach((seat, place) => seat.element.classList.toggle("top", place === draw.top_opponent));
    for (const card of felt.querySelectorAll("[data-card]"))
      card.classList.toggle("lit", draw.to_beat?.cards.includes(card.getAttribute("data-card") ?? "") ?? false);
    const settled = draw.state === "settled";
    title.textContent = `Draw ${draw.number}${settled ? " result" : ""}`;
    headline.textContent =
      settled && draw.to_beat ? `The hand to beat: ${draw.to_beat.words}` : (STREETS[draw.street] ?? "");
    fill(
      detail,
      settled
        ? describeAwards(draw).map((line) => h("span", {}, line))
        : "Your two cards play with the five in the middle.",
    );
    if (watched) sound(settled ? "match" : "ball");
  }

  live.keep("change", element, () => {
    const draw = live.board.dealing ?? live.board.recent[0];
    const moment = draw ? `${draw.number} ${draw.street} ${draw.state} ${pocket?.(draw.number)}` : "none";
    if (moment === shown) return;
    if (draw) lay(draw, shown !== "");
    else
      [headline.textContent, detail.textContent] = [
        "Waiting for the first draw",
        "Beat the best of four opponents to share the pool.",
      ];
    shown = moment;
  });
  return element;
}
