// A round that has passed its checks, drawn as the players saw it.

import { bingoCard, calledBalls } from "../../../accounts/screens/terminal/bingo.js";
import { h, table } from "../../../http/screens/dom.js";
import { money, plural, words } from "../../../http/screens/format.js";

/** @typedef {import("./checks/types.js").Proven} Proven */

/**
 * What a game adds to the page.
 * @typedef {object} Display
 * @property {(proven: Proven) => import("../../../http/screens/dom.js").Child[]} replay
 * @property {(asked: import("./checks/types.js").Asked) => (string | false | undefined | 0)[]} limits What its checks cannot show.
 * @property {(proven: Proven) => string} [nameOf]
 * @property {{title: string, form: (follow: (link: string) => void) => HTMLElement}} [entry] Its own way to ask for a check.
 */

const MOST_PRIZES_SHOWN = 50;

/** @param {string} label @param {import("../../../http/screens/dom.js").Child} shown */
export const part = (label, shown) => h("div", {}, h("p", { class: "label" }, label), shown);

/** @param {Parameters<typeof bingoCard>[0]} layout @param {Proven} proven */
export function replayBingo(layout, { header, wager, prize }) {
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

/** Not every game names its prizes. @param {{prize?: string, level?: number | null}} won */
function prizeName({ prize, level }) {
  return prize && `${words(prize.replace(/\d$/, " $&"))} ${level ?? ""}`;
}
