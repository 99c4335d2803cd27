// Hold'em on the page that checks a draw.

import { Api, Refusal } from "../../../../http/screens/api.js";
import { h } from "../../../../http/screens/dom.js";
import { field } from "../../../../http/screens/forms/fields.js";
import { words } from "../../../../http/screens/format.js";
import { form } from "../../../../http/screens/forms/forms.js";
import { linkTo } from "../../../../rounds/screens/verify/link.js";
import { part } from "../../../../rounds/screens/verify/replay.js";
import { cardRow } from "../cards.js";
import { bestHand } from "../checks/poker.js";
import { handToBeat, tableOf } from "../checks/prizes.js";
import { describeAwards } from "../result.js";

/** @typedef {import("../../../../rounds/screens/verify/checks/types.js").Proven} Proven */

/** @param {Proven} proven */
function replay({ header, wager }) {
  const dealt = tableOf(header.outcome.dealt);
  /** @param {string} label @param {import("../checks/poker.js").Hand} hand */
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

/** @param {(link: string) => void} follow */
function ticketForm(follow) {
  const hint = "Such as 12-345. Scanning the ticket's QR code checks more of what is printed on it.";
  return form([field("Ticket number", "ticket", { hint })], "Check the ticket", async (value) => {
    const typed = /^\s*0*([1-9]\d{0,8})(?:\s*[-–—/]\s*|\s+)0*([1-9]\d{0,8})\s*$/.exec(value("ticket"));
    if (!typed) throw new Refusal(422, "malformed", "Enter the draw and the ticket's number in it, such as 12-345.");
    const [draw, serial] = typed.slice(1).map(Number);
    const { id: round } = await new Api(null, { impatient: true }).get(`/holdem/draws/${draw}`);
    follow(linkTo({ round, draw, serial }));
  });
}

/** @type {import("../../../../rounds/screens/verify/replay.js").Display} */
const display = {
  replay,
  limits: (asked) => [asked.serial && !asked.stake && "No stake was given, so a raise may have made your paper void."],
  nameOf: ({ header: { round, chain }, wager }) =>
    `Hold'em ${wager ? `ticket ${chain?.number}-${wager.serial}` : `draw ${chain?.number}`}, round ${round}`,
  entry: { title: "A Hold'em ticket", form: ticketForm },
};
export default display;
