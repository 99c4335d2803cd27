// A venue's safe: its count by two people, and cash to and from the bank.

import { ask } from "../../../http/screens/forms/dialog.js";
import { button, facts, h } from "../../../http/screens/dom.js";
import { field, moneyField } from "../../../http/screens/forms/fields.js";
import { dateTime, money, readMoney, signedMoney } from "../../../http/screens/format.js";
import { secondPersonFields, withSecond } from "../../../staff/screens/second-person.js";
import { paged } from "../../../http/screens/paged.js";
import { paper, print } from "../../../http/screens/paper/paper.js";
import { bigFigure } from "../../../http/screens/paper/printout.js";
import { chosenVenue, venueChooser } from "../../screens/picker.js";
import { grid, panel, tools } from "../../screens/section.js";

/** @typedef {{id: number, at: string, kind: "count" | "deposit" | "withdrawal", change_cents: number, balance_cents: number, note: string | null, made_by: string, counted_with: string | null}} Entry */

const TITLES = { count: "Count of the safe", deposit: "Deposit to the bank", withdrawal: "Cash from the bank" };

/** @param {import("../../screens/section.js").Office} office */
export async function safe(office) {
  const { api, pending, member, change } = office;
  const venue = chosenVenue(office);
  if (!venue) return [venueChooser(office), h("p", { class: "note" }, "Choose a venue to see its safe.")];
  const { balance_cents: balance } = await api.get(`/venues/${venue.id}/safe`);

  function count() {
    const fields = [
      moneyField("Cash in the safe", "counted"),
      field("Reason for any difference", "reason", { required: false, minlength: 3, maxlength: 300 }),
      secondPersonFields("A colleague counts it too, and types this"),
    ];
    return ask(
      TITLES.count,
      fields,
      "Record the count",
      (value) =>
        withSecond(api, value, (second) =>
          pending.complete("/safe/counts", {
            counted_cents: readMoney(value("counted"), 0),
            reason: value("reason") || null,
            second,
          }),
        ),
      "wide",
    );
  }

  /** @param {"deposit" | "withdrawal"} kind */
  const bank = (kind) => () =>
    ask(TITLES[kind], [moneyField("Amount", "amount"), field("The bank's reference", "reference")], "Record", (value) =>
      pending.complete("/safe/bankings", {
        kind,
        amount_cents: readMoney(value("amount")),
        reference: value("reference"),
      }),
    );

  /** @param {Entry} entry */
  const cells = (entry) => [
    dateTime(entry.at),
    [TITLES[entry.kind], h("p", { class: "muted small" }, entry.note)],
    people(entry),
    signedMoney(entry.change_cents),
    money(entry.balance_cents),
    tools(button("Print", () => print(slip(venue.name, entry)), { class: "slim" })),
  ];
  const headings = ["When", "What", "By", ">Change", ">In the safe", "_Actions"];
  const entries = await paged(
    api,
    `/venues/${venue.id}/safe/entries`,
    (found) => grid("Counts and bankings", headings, found.map(cells), ""),
    "Nothing has been recorded. Enter the cash that it started with as cash from the bank.",
  );
  const buttons = member.venue && [
    change("Cash from the bank", bank("withdrawal")),
    change("Deposit to the bank", bank("deposit")),
    change("Count the safe", count, { class: "primary" }),
  ];
  return [
    venueChooser(office),
    panel(`The safe at ${venue.name}`, buttons, bigFigure("It should hold", money(balance)), entries),
  ];
}

/** @param {Entry} entry */
function people({ made_by: first, counted_with: second }) {
  return second ? `${first} and ${second}` : first;
}

/** @param {string} venue @param {Entry} entry */
function slip(venue, entry) {
  const lines = facts([
    ["When", dateTime(entry.at)],
    [entry.kind === "count" ? "Over or short" : "Amount", signedMoney(entry.change_cents)],
    ["In the safe", money(entry.balance_cents)],
    entry.note !== null && [entry.kind === "count" ? "Reason" : "Reference", entry.note],
  ]);
  const signers = [entry.made_by, entry.counted_with].flatMap((name) => (name ? h("p", { class: "blank" }, name) : []));
  return paper(venue, TITLES[entry.kind], lines, signers);
}
