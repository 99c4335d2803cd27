// Paying a prize, on its ticket or for one that never printed.

import { ask, modal } from "../../../../http/screens/forms/dialog.js";
import { button, facts, h, table } from "../../../../http/screens/dom.js";
import { dateTime, money, words } from "../../../../http/screens/format.js";
import {
  olderPaperFields,
  overrideFields,
  payOlderPaper,
  sendOverride,
} from "../../../../accounts/screens/override.js";
import { paged } from "../../../../http/screens/paged.js";
import { paper } from "../../../../http/screens/paper/paper.js";
import { bigFigure, receiptDialog } from "../../../../http/screens/paper/printout.js";
import { owed } from "../result.js";

/** @typedef {import("../../../../http/screens/pending.js").Pending} Pending */
/** @typedef {import("../types.js").Standing} Standing */
/** @typedef {{at: string, venue: string, clerk: string, transaction_id: number, ticket: Standing, cash_cents: number, rounding_cents: number}} Payment */
/** @typedef {{customer: string, issued_at: string, ticket: Standing}} Unprinted */

/** @param {Pending} pending @param {string} controlNumber @param {Standing} ticket @param {boolean} isOlder @returns {Promise<Payment | undefined>} */
export function askToPay(pending, controlNumber, ticket, isOlder) {
  const { name, cents } = owed(ticket);
  const prize = h(
    "div",
    { tabindex: -1, autofocus: true },
    bigFigure(`${name} on ticket ${ticket.draw}-${ticket.serial}`, money(cents)),
  );
  prize.addEventListener("keydown", (event) => event.key === "Enter" && prize.closest("form")?.requestSubmit());
  const [title, path, body] = [
    `Pay this ${name.toLowerCase()}?`,
    "/holdem/payments",
    { control_number: controlNumber },
  ];
  if (!isOlder) return ask(title, [prize], "Pay", () => pending.send(path, body));
  return ask(
    title,
    [prize, ...olderPaperFields()],
    "Pay",
    (value) => payOlderPaper(pending, value, path, body),
    "wide",
  );
}

/** @param {Payment} payment @param {Pending | null} pending Null for a copy. */
export function showPayment(payment, pending) {
  const { ticket } = payment;
  const { name, cents } = owed(ticket);
  const sheet = () =>
    paper(
      payment.venue,
      `${name} receipt`,
      facts([
        ["Date", dateTime(payment.at)],
        ["Paid by", payment.clerk],
        ["Transaction", payment.transaction_id],
        ["Ticket", `${ticket.draw}-${ticket.serial}`],
        [name, money(cents)],
        payment.rounding_cents !== 0 && ["Rounding", money(payment.rounding_cents)],
        ["Cash paid", money(payment.cash_cents)],
      ]),
    );
  return receiptDialog(`${name} paid`, sheet, bigFigure("Cash to pay", money(payment.cash_cents)), pending);
}

/** @param {Pending} pending @returns {Promise<Payment | undefined>} */
export async function payUnprinted(pending) {
  const chosen = await pickUnprinted(pending.api);
  if (!chosen) return undefined;
  const { draw, serial, state } = chosen.ticket;
  const about = h(
    "p",
    { class: "note" },
    `Ticket ${draw}-${serial} ${state === "won" ? "wins" : "is refunded"} ${money(owed(chosen.ticket).cents)}. The ID must be in the name of ${chosen.customer}.`,
  );
  /** @param {import("../../../../http/screens/forms/forms.js").Values} value */
  const send = (value) => sendOverride(pending, value, "/holdem/unprinted/payments", { draw, serial });
  return ask("Pay without a ticket", [about, ...overrideFields()], "Pay", send, "wide");
}

/** @param {import("../../../../http/screens/api.js").Api} api */
async function pickUnprinted(api) {
  let chosen = /** @type {Unprinted | undefined} */ (undefined);
  let close = () => {};

  /** @param {Unprinted} one */
  function cells(one) {
    const { draw, serial, state } = one.ticket;
    function choose() {
      chosen = one;
      close();
    }
    const isPayable = ["won", "refundable"].includes(state) && one.customer !== "";
    return [
      one.customer || "No name was given",
      dateTime(one.issued_at),
      `${draw}-${serial}`,
      isPayable ? button(`Pay ${money(owed(one.ticket).cents)}`, choose) : words(state),
    ];
  }

  /** @param {Unprinted[]} found */
  const draw = (found) => table(["Customer", "Issued", "Ticket", ">Result"], found.map(cells));
  const list = await paged(api, "/holdem/unprinted", draw, "No printer failures are on record.");
  await modal(
    "Unprinted tickets",
    (dismiss) => {
      close = dismiss;
      const region = { class: "statement scroll", tabindex: 0, role: "region", "aria-label": "Tickets" };
      return [h("div", region, list), h("div", { class: "buttons" }, button("Close", close))];
    },
    { style: "wide" },
  );
  return chosen;
}
