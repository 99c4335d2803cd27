// Paying a prize, on its ticket or for one that never printed.

import { owed } from "../holdem/result.js";
import { ask, modal } from "../lib/dialog.js";
import { button, facts, h, table } from "../lib/dom.js";
import { dateTime, money, words } from "../lib/format.js";
import { overrideFields, readOverride } from "../lib/override.js";
import { paper, print } from "../lib/paper.js";
import { bigFigure, printout } from "../lib/printout.js";
import { shortcut } from "../lib/scanner.js";

/** @typedef {import("../lib/pending.js").Pending} Pending */
/** @typedef {import("../holdem/types.js").Standing} Standing */
/** @typedef {{at: string, venue: string, clerk: string, transaction_id: number, ticket: Standing, cash_cents: number, rounding_cents: number}} Payment */
/** @typedef {{customer: string, issued_at: string, ticket: Standing}} Unprinted */

/** @param {Pending} pending @param {string} controlNumber @param {Standing} ticket @returns {Promise<Payment | undefined>} */
export function askToPay(pending, controlNumber, ticket) {
  const { name, cents } = owed(ticket);
  const prize = h(
    "div",
    { tabindex: -1, autofocus: true },
    bigFigure(`${name} on ticket ${ticket.draw}-${ticket.serial}`, money(cents)),
  );
  prize.addEventListener("keydown", (event) => event.key === "Enter" && prize.closest("form")?.requestSubmit());
  return ask(`Pay this ${name.toLowerCase()}?`, [prize], "Pay", () =>
    pending.send("/holdem/payments", { control_number: controlNumber }),
  );
}

/** @param {Payment} payment */
export function showPayment(payment) {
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
  return printout(`${name} paid`, sheet(), (close) => [
    bigFigure("Cash to pay", money(payment.cash_cents)),
    h(
      "div",
      { class: "buttons" },
      shortcut("Print receipt", "P", () => print(sheet())),
      shortcut("Done", "D", close, { class: "primary" }),
    ),
  ]);
}

/** @param {Pending} pending @returns {Promise<Payment | undefined>} */
export async function payUnprinted(pending) {
  const chosen = await pickUnprinted(await pending.api.all("/holdem/unprinted"));
  if (!chosen) return undefined;
  const { draw, serial, state } = chosen.ticket;
  const about = h(
    "p",
    { class: "note" },
    `Ticket ${draw}-${serial} ${state === "won" ? "wins" : "is refunded"} ${money(owed(chosen.ticket).cents)}. The ID must be in the name of ${chosen.customer}.`,
  );
  /** @param {import("../lib/forms.js").Values} value */
  const send = async (value) =>
    pending.send("/holdem/unprinted/payments", {
      draw,
      serial,
      ...(await readOverride(pending.api, value, "pay-unprinted", `ticket ${draw}-${serial}`)),
    });
  return ask("Pay without a ticket", [about, ...overrideFields()], "Pay", send, "wide");
}

/** @param {Unprinted[]} found */
async function pickUnprinted(found) {
  /** @type {Unprinted | undefined} */
  let chosen;
  await modal(
    "Unprinted tickets",
    (close) => {
      const rows = found.map((one) => {
        const { draw, serial, state } = one.ticket;
        function choose() {
          chosen = one;
          close();
        }
        return [
          one.customer,
          dateTime(one.issued_at),
          `${draw}-${serial}`,
          ["won", "refundable"].includes(state) ? button(`Pay ${money(owed(one.ticket).cents)}`, choose) : words(state),
        ];
      });
      const list = rows.length
        ? h("div", { class: "statement scroll" }, table(["Customer", "Issued", "Ticket", ">Result"], rows))
        : h("p", { class: "empty" }, "No printer failures are on record.");
      return [list, h("div", { class: "buttons" }, button("Close", close))];
    },
    { style: "wide" },
  );
  return chosen;
}
