// A round that has passed its checks, drawn as the players saw it.

import { LAYOUT as BIG } from "../big/parts.js";
import { cardRow } from "../holdem/cards.js";
import { describeAwards } from "../holdem/result.js";
import { h, table } from "../lib/dom.js";
import { money, plural, words } from "../lib/format.js";
import { LAYOUT as STARSHIP } from "../starship/parts.js";
import { bingoCard, calledBalls } from "../terminal/bingo.js";
import { handToBeat, tableOf } from "./checks/holdem-prizes.js";
import { bestHand } from "./checks/poker.js";

/** @typedef {import("./checks/types.js").Proven} Proven */

const MOST_PRIZES_SHOWN = 50;

/** @param {string} label @param {import("../lib/dom.js").Child} shown */
const part = (label, shown) => h("div", {}, h("p", { class: "label" }, label), shown);

/** @param {Proven} proven */
export function replay(proven) {
  if (proven.header.status === "void") return null;
  const parts = proven.header.game === "holdem" ? poker(proven) : bingo(proven);
  return h("section", { class: "panel stack replay" }, h("h2", {}, "The draw, replayed"), ...parts);
}

/** @param {Proven} proven */
function poker({ header, wager }) {
  const dealt = tableOf(header.outcome.dealt);
  /** @param {string} label @param {import("./checks/poker.js").Hand} hand */
  const five = (label, hand) => part(`${label}: ${words(hand.category)}`, cardRow(hand.cards));
  const opponents = dealt.opponents.map((cards) => cardRow(cards));
  const awards = describeAwards(/** @type {any} */ ({ awards: header.prizes }));
  return [
    part("The opponents", h("div", { class: "opponents" }, opponents)),
    h(
      "div",
      { class: "showdown" },
      part("The board", cardRow(dealt.board)),
      five("To beat", handToBeat(dealt)),
      wager && [
        part("Your cards", cardRow(wager.cards)),
        five("Your hand", bestHand([...wager.cards, ...dealt.board])),
      ],
    ),
    part(
      "The draw's prizes",
      awards.map((line) => h("p", {}, line)),
    ),
  ];
}

/** @param {Proven} proven */
function bingo({ header, wager, prize }) {
  const layout = header.game === "big" ? BIG : STARSHIP;
  const { balls } = header.outcome;
  const card = wager && bingoCard(layout, wager.cards);
  card?.paint({ caption: `Card ${wager?.serial}`, marked: balls, style: prize ? "won" : "" });
  const prizes = header.prizes.filter((won) => !wager || won.serial === wager.serial);
  const rows = prizes
    .slice(0, MOST_PRIZES_SHOWN)
    .map((won) => [prizeName(won) ?? header.settings.pattern.title, won.serial, won.call, money(won.prize_cents)]);
  const more = prizes.length - rows.length;
  return [
    card && h("div", { class: "one-card", "--side": layout.letters.length, "--shape": layout.shape }, card.element),
    part(plural(balls.length, "ball"), calledBalls(layout, balls)),
    rows.length ? table(["Prize", "Card", "Call", ">Amount"], rows) : !wager && h("p", {}, "No card won."),
    more > 0 && h("p", { class: "muted" }, `The record lists ${plural(more, "more prize")}.`),
  ];
}

/** Starship's have no names. @param {{prize?: string, level?: number | null}} won */
function prizeName({ prize, level }) {
  return prize && `${words(prize.replace(/\d$/, " $&"))} ${level ?? ""}`;
}
