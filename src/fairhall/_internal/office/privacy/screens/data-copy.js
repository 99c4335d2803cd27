// A copy of what is held about a person, on paper or in a file.

import { describe } from "../../counter/screens/cashier/statement.js";
import { saveJson } from "../../../http/screens/api.js";
import { ask, modal } from "../../../http/screens/forms/dialog.js";
import { button, facts, h, table } from "../../../http/screens/dom.js";
import { accountNumber, dateTime, money, plural, signedMoney, term, words } from "../../../http/screens/format.js";
import { identityFields, readIdentity } from "../../../people/screens/identity.js";
import { clearPrinter, print } from "../../../http/screens/paper/paper.js";
import { letterhead } from "../../screens/letterhead.js";
import { tools } from "../../screens/section.js";

/** @typedef {import("../../../http/screens/dom.js").Child} Child */
/** @typedef {{name: string, born_on: string}} Person */
/** @typedef {{id: number, kind: string, person: Person, document: string, starts_at: string, ends_at: string}} Entry */
/**
 * @typedef {object} Account
 * @property {string} account_number
 * @property {"hall" | "voucher" | "web"} kind
 * @property {string} venue
 * @property {string | null} username
 * @property {Person | null} holder
 * @property {string} opened_at
 * @property {string | null} closed_at
 * @property {import("../../../accounts/screens/protection.js").Protection} protection
 * @property {import("../../counter/screens/cashier/types.js").Line[]} statement
 * @property {{at: string, kind: string, venue: string | null, address: string | null}[]} history
 */
/**
 * @typedef {object} Copy
 * @property {string} made_at
 * @property {Account[]} accounts
 * @property {{at: string, occasion: string, name: string, document: string, born_on: string | null}[]} ids_shown
 * @property {Entry[]} register_entries
 * @property {boolean} has_near_names
 */

const KINDS = { hall: "Hall account", voucher: "Voucher", web: "Web account" };

/** @param {import("../../../http/screens/api.js").Api} api */
export async function copyData(api) {
  /** @param {import("../../../http/screens/forms/forms.js").Values} value */
  async function make(value) {
    const person = readIdentity(value);
    return { person, copy: /** @type {Copy} */ (await api.post("/data-copies", person)) };
  }
  const made = await ask("A copy of a person's data", [identityFields()], "Make the copy", make, "wide");
  if (!made) return;
  const { person, copy } = made;
  await modal(`The copy for ${person.name}`, (close) => [
    facts([
      ["Accounts", String(copy.accounts.length)],
      ["Records of their ID", String(copy.ids_shown.length)],
      ["Entries in the register", String(copy.register_entries.length)],
    ]),
    copy.has_near_names &&
      h("p", { class: "note" }, "Records under a close name are left out. Check the spelling against the ID."),
    tools(
      button("Done", close),
      button("Save a file", () => saveJson(copy, "personal-data.json")),
      button("Print", () => print(pages(person, copy)), { class: "primary" }),
    ),
  ]);
  clearPrinter();
}

/** @param {Person} person @param {Copy} copy */
function pages(person, copy) {
  const entries = copy.register_entries.map((entry) => [
    entry.person.name,
    entry.person.born_on,
    entry.document,
    words(entry.kind),
    `From ${dateTime(entry.starts_at)} ${term(entry.ends_at)}`,
  ]);
  const ids = copy.ids_shown.map((id) => [dateTime(id.at), id.occasion, id.name, id.born_on, id.document]);
  return letterhead(
    "A copy of your data",
    {},
    h("p", {}, `For ${person.name}, born ${person.born_on}. Made on ${dateTime(copy.made_at)}.`),
    h("h2", {}, "The exclusion register"),
    list(["Name", "Born", "ID", "Kind", "Term"], entries),
    h("h2", {}, "Records of your ID"),
    list(["When", "Occasion", "Name", "Born", "ID"], ids),
    copy.accounts.flatMap(accountPart),
  );
}

/** @param {Account} account */
function accountPart(account) {
  const { holder, protection } = account;
  const details = [
    `Opened at ${account.venue} on ${dateTime(account.opened_at)}.`,
    account.closed_at && `Closed on ${dateTime(account.closed_at)}.`,
    holder && `Registered as ${account.username} to ${holder.name}, born ${holder.born_on}.`,
    protection.excluded_until && `Excluded ${term(protection.excluded_until)}.`,
    ...protection.limits.map(
      ({ kind, cents, days }) => `${words(kind)} limit: ${money(cents)} in ${plural(days, "day")}.`,
    ),
  ];
  const lines = account.statement.map((line) => [
    dateTime(line.at),
    describe(line),
    signedMoney(line.amount_cents),
    money(line.balance_cents),
  ]);
  const history = account.history.map(({ at, kind, venue, address }) => [dateTime(at), words(kind), venue, address]);
  return [
    h("h2", {}, `${KINDS[account.kind]} ${accountNumber(account.account_number)}`),
    h("p", {}, details.filter(Boolean).join(" ")),
    lines.length > 0 && table(["When", "Statement", ">Amount", ">Balance"], lines),
    list(["When", "History", "Venue", "Network address"], history),
  ];
}

/** @param {string[]} headings @param {Child[][]} rows */
function list(headings, rows) {
  return rows.length ? table(headings, rows) : h("p", {}, "None.");
}
