// Invoices: issuing them, seeing what is owed, and recording payments.

import { Refusal, sentenceOf } from "../../../http/screens/api.js";
import { ask, tell } from "../../../http/screens/forms/dialog.js";
import { button, fill, h } from "../../../http/screens/dom.js";
import { checkbox, field, moneyField, row, select } from "../../../http/screens/forms/fields.js";
import { money, plural, readMoney, words } from "../../../http/screens/format.js";
import { form } from "../../../http/screens/forms/forms.js";
import { paged } from "../../../http/screens/paged.js";
import { print } from "../../../http/screens/paper/paper.js";
import { figuresOf, invoiceSheet, owedOn, period, statementSheet } from "./invoice-sheets.js";
import { chosenVenue, venueFilter } from "../../screens/picker.js";
import { DAY, choices } from "../../directory/screens/entry-forms.js";
import { grid, panel, progress, tag, tools } from "../../screens/section.js";

/** @typedef {import("./invoice-sheets.js").Invoice} Invoice */
/** @typedef {import("../../screens/section.js").Office} Office */

let which = "all";
/** The number of the invoice that is open, in place of the list. */
let opened = 0;
addEventListener("hashchange", () => (opened = 0));

/** @param {Office} office */
export async function invoices(office) {
  const { api, member, change, oversee, redraw } = office;
  if (opened) return oneInvoice(office, await api.get(`/invoices/${opened}`));
  const [venue, where] = [chosenVenue(office), venueFilter(office)];
  const filters = [select("Invoices", "which", choices(["all", "unpaid", "overdue"]), which), where?.element];
  const chooser = form(filters, "Show", async (value) => {
    await where?.keep();
    which = value("which");
    await redraw();
  });
  chooser.className = "filters";
  chooser.querySelector("select")?.addEventListener("change", () => chooser.requestSubmit());

  /** @param {Invoice} invoice */
  const cells = (invoice) => [
    invoice.issued.number,
    [invoice.issued.venue, h("p", { class: "muted small" }, period(invoice.issued))],
    money(invoice.issued.figures.due_cents),
    money(invoice.owed_cents),
    standing(invoice),
    tools(oversee("Open", async () => (opened = invoice.issued.number), { class: "slim" })),
  ];
  /** @param {Invoice[]} found */
  const draw = (found) => [
    grid("Invoices", ["Number", "Venue", ">Due", ">Owed", "Standing", "_Actions"], found.map(cells), ""),
    tools(button(`Print ${plural(found.length, "invoice")}`, () => print(...found.map(invoiceSheet)))),
  ];
  const path = `/invoices?which=${which}${venue ? `&venue_id=${venue.id}` : ""}`;
  const list = await paged(api, path, draw, which === "all" ? "None has been issued yet." : `None is ${which}.`);
  const issue = !member.venue && change("Issue invoices", () => askToIssue(office), { class: "primary" });
  return [chooser, panel("Invoices", issue, list)];
}

/** @param {Invoice} invoice */
function standing({ issued, owed_cents: owed, days_overdue: late }) {
  if (late) return tag(false, `${plural(late, "day")} overdue`);
  return owed ? h("span", { class: "tag" }, `Due ${issued.due_on}`) : tag(true, "Settled");
}

/** @param {Office} office */
async function askToIssue(office) {
  const [{ api }, venue] = [office, chosenVenue(office)];
  const preview = h("div", { class: "stack", "aria-live": "polite" });
  /** The run whose invoices are on the screen. @type {object | null} */
  let shown = null;
  let turn = 0;

  async function look() {
    const mine = ++turn;
    const [from, to, parts] = [...settings.querySelectorAll("input")];
    const run = {
      venue_id: venue?.id,
      first_day: from?.value || null,
      last_day: to?.value || null,
      part_periods: parts?.checked,
    };
    shown = null;
    fill(preview, progress("Working them out…"));
    const found = await api.post("/invoice-runs/previews", run).catch(sentenceOf);
    if (mine !== turn) return;
    if (typeof found === "string") return void fill(preview, h("p", { class: "error" }, found));
    /** @type {{venue: string, first_day: string, last_day: string, due_cents: number}[]} */
    const due = found.items;
    const rows = due.map((one) => [one.venue, period(one), money(one.due_cents)]);
    const list = grid(
      "To issue",
      ["Venue", "Days", ">Due"],
      rows,
      "No closed week or month is waiting for an invoice.",
    );
    list.classList.add("short");
    fill(
      preview,
      due.length > 0 &&
        h("p", { class: "note" }, `${plural(due.length, "invoice")} to issue. None can be changed afterwards.`),
      list,
    );
    if (due.length || run.first_day) shown = run;
  }

  const settings = h(
    "div",
    { class: "stack", onchange: look },
    row(
      field("From", "first_day", { ...DAY, hint: "For a venue's first invoice. Earlier days are never invoiced." }),
      field("Up to", "last_day", { ...DAY, hint: "Empty is the last day that has closed." }),
    ),
    checkbox("Include the closed days of a week or month that has not ended", "part_periods"),
  );
  look();
  const issued = await ask(
    `Issue invoices for ${venue?.name ?? "all venues"}`,
    [settings, preview],
    "Issue",
    async () => {
      if (!shown) throw new Refusal(409, "nothing-due", "There is nothing in the list to issue.");
      return api.post("/invoice-runs", shown);
    },
    "wide",
  );
  if (issued) await tell("Issued", [h("p", {}, `${plural(issued.items.length, "invoice")} issued.`)]);
}

/** @param {Office} office @param {Invoice} invoice */
function oneInvoice({ pending, member, change, oversee }, invoice) {
  const { issued, payments } = invoice;
  const { statements } = issued.figures;
  const [path, slim] = [`/invoices/${issued.number}/payments`, { class: "slim" }];

  /** @param {number | null} statement */
  function pay(statement) {
    const owed = owedOn(invoice, statement);
    const title =
      statement === null
        ? `A payment ${owed < 0 ? "to" : "from"} ${issued.venue}`
        : `A payment to ${statements[statement]?.name}`;
    const fields = [
      row(
        moneyField("Amount", "amount", Math.abs(owed)),
        field("Paid on", "paid_on", { ...DAY, hint: "Empty is today." }),
      ),
      field("Reference", "reference", { hint: "The number of the cheque or the transfer" }),
    ];
    return ask(title, fields, "Record", (value) =>
      pending.complete(path, {
        statement,
        amount_cents: readMoney(value("amount")),
        paid_on: value("paid_on") || null,
        reference: value("reference"),
      }),
    );
  }

  /** @param {import("./invoice-sheets.js").Payment} payment */
  const reverse = ({ id, amount_cents: cents }) =>
    ask(
      `Reverse the payment of ${money(cents)}?`,
      [field("Reason", "reason", { minlength: 3, maxlength: 300 })],
      "Reverse",
      (value) => pending.complete(`${path}/${id}/reversal`, { reason: value("reason") }),
    );

  /** @param {number | null} statement @param {Record<string, unknown>} style */
  const payButton = (statement, style) =>
    !member.venue && owedOn(invoice, statement) !== 0 && change("Record a payment", () => pay(statement), style);
  const paid = payments.map((payment) => [
    payment.paid_on,
    payment.statement === null ? issued.venue : statements[payment.statement]?.name,
    `${payment.reverses ? "Reversal: " : ""}${payment.reference}`,
    payment.recorded_by,
    money(payment.amount_cents),
    tools(
      !member.venue &&
        !payment.reverses &&
        !payments.some(({ reverses }) => reverses === payment.id) &&
        change("Reverse", () => reverse(payment), slim),
    ),
  ]);
  const shares = statements.map(({ party, name, share_cents: share }, place) => [
    name,
    words(party),
    money(share),
    party === "charity" && money(owedOn(invoice, place)),
    tools(
      party === "charity" && payButton(place, slim),
      button("Print statement", () => print(statementSheet(invoice, place)), slim),
    ),
  ]);
  return [
    panel(
      [`Invoice ${issued.number}: ${issued.venue}`, standing(invoice)],
      [
        oversee("All invoices", async () => (opened = 0)),
        button("Print", () => print(invoiceSheet(invoice))),
        payButton(null, { class: "primary" }),
      ],
      h(
        "p",
        { class: "muted" },
        `${period(issued)} · Issued ${issued.issued_on} · Owed now ${money(invoice.owed_cents)}`,
      ),
      figuresOf(issued),
    ),
    shares.length > 0 &&
      panel(
        "The split of the net",
        null,
        grid("Statements", ["Name", "Party", ">Share", ">Unpaid", "_Actions"], shares, ""),
      ),
    panel(
      "Payments",
      null,
      grid(
        "Payments",
        ["Paid on", "Party", "Reference", "Recorded by", ">Amount", "_Actions"],
        paid,
        "None has been recorded.",
      ),
    ),
  ];
}
