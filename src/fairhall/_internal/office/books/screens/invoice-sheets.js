// An invoice and its statements on paper. They hold only what was issued, so every print of one is the same.

import { facts, h, table } from "../../../http/screens/dom.js";
import { money, percent } from "../../../http/screens/format.js";
import { letterhead } from "../../screens/letterhead.js";

/** @typedef {{version: number, first_day: string, last_day: string, net_cents: number, loss_before_cents: number, loss_after_cents: number, shares: import("./splits.js").Share[], shares_cents: number[]}} Part */
/** @typedef {{party: string, name: string, share_cents: number}} Statement */
/** @typedef {{sales_cents: number, prizes_cents: number, commission_cents: number, other_cents: number, due_cents: number, over_cents: number, corrections_cents: number, split: Part[], statements: Statement[]}} Figures */
/** @typedef {{number: number, operator_name: string | null, venue: string, address: string, contact: string, first_day: string, last_day: string, issued_on: string, due_on: string, figures: Figures}} Issued */
/** @typedef {{id: number, statement: number | null, amount_cents: number, paid_on: string, reference: string, reverses: number | null, recorded_by: string}} Payment */
/** @typedef {{issued: Issued, payments: Payment[], owed_cents: number, days_overdue: number}} Invoice */

/** @param {{first_day: string, last_day: string}} days */
export function period({ first_day: first, last_day: last }) {
  return first === last ? first : `${first} to ${last}`;
}

/** @param {Invoice} invoice @param {number | null} statement A charity's, or else the invoice itself. */
export function owedOn({ issued, payments, owed_cents: owed }, statement) {
  if (statement === null) return owed;
  const paid = payments.filter((one) => one.statement === statement).reduce((sum, one) => sum + one.amount_cents, 0);
  return (issued.figures.statements[statement]?.share_cents ?? 0) - paid;
}

/** @param {[string, number][]} lines @param {string} label @param {number} total */
function sum(lines, label, total) {
  const element = table(
    ["_Item", ">Amount"],
    lines.map(([item, cents]) => [item, money(cents)]),
  );
  element.className = "sum";
  element.append(
    h("tfoot", {}, h("tr", {}, h("th", { scope: "row" }, label), h("td", { class: "amount" }, money(total)))),
  );
  return element;
}

/** @param {Issued} issued */
export function figuresOf({ figures }) {
  /** @type {[string, number][]} */
  const lines = [
    ["Sales", figures.sales_cents],
    ["Less prizes paid", -figures.prizes_cents],
    [figures.split.length ? "Less the hall's share of the net" : "Less commission", -figures.commission_cents],
    ["Other cash: players' balances and rounding", figures.other_cents - figures.corrections_cents],
  ];
  if (figures.corrections_cents) lines.push(["Keyed in error, and not recovered", figures.corrections_cents]);
  const { due_cents: due, over_cents: over } = figures;
  const difference = `Its tills and safe were ${money(Math.abs(over))} ${over > 0 ? "over" : "short"}. That is the venue's own, and is not in this sum.`;
  return [
    sum(lines, due < 0 ? "Due, from the operator to the venue" : "Due", due),
    over !== 0 && h("p", { class: "muted small" }, difference),
  ];
}

/** @param {Invoice} invoice */
export function invoiceSheet({ issued }) {
  const about = facts([
    ["To", issued.venue],
    issued.address !== "" && ["Address", issued.address],
    issued.contact !== "" && ["Contact", issued.contact],
    ["Business days", period(issued)],
    ["Issued", issued.issued_on],
    ["Pay by", issued.due_on],
  ]);
  return letterhead(`Invoice ${issued.number}`, { operator: issued.operator_name }, about, figuresOf(issued));
}

/** @param {Invoice} invoice @param {number} place */
export function statementSheet({ issued }, place) {
  const { party, name, share_cents: total } = /** @type {Statement} */ (issued.figures.statements[place]);
  const rows = issued.figures.split.flatMap((part) => {
    const at = part.shares.findIndex((share) => share.party === party && share.name === name);
    const divided = part.shares_cents.reduce((a, b) => a + b);
    const sums = [part.net_cents, -part.loss_before_cents, divided].map(money);
    return at < 0
      ? []
      : [[period(part), part.version, ...sums, percent(part.shares[at]?.rate ?? 0), money(part.shares_cents[at] ?? 0)]];
  });
  const loss = issued.figures.split.at(-1)?.loss_after_cents;
  return letterhead(
    `Statement for ${name}`,
    { operator: issued.operator_name },
    facts([
      ["Hall", issued.venue],
      ["Business days", period(issued)],
      ["Issued", `${issued.issued_on}, with invoice ${issued.number}`],
      ["Your share", money(total)],
    ]),
    table(["Days", "Version", ">Net", ">Earlier loss", ">To share", ">Rate", ">Share"], rows),
    h("p", {}, "Each share is rounded down, and the odd cents go to those that lost most by it."),
    !!loss && h("p", {}, `A loss of ${money(loss)} will be taken from the next net.`),
  );
}
