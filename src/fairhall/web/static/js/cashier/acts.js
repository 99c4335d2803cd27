// The dialogs in which a cashier changes an account. Each resolves to a receipt, or to nothing if it is cancelled.

import { ask } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { accountNumber, money, readMoney } from "../lib/format.js";
import { checkbox, field, group, newSecret, readNewSecret, secret } from "../lib/forms.js";
import { overrideFields, readOverride } from "../lib/override.js";

/** @typedef {import("../lib/pending.js").Pending} Pending */
/** @typedef {import("./types.js").Visit} Visit */
/** @typedef {(pending: Pending, visit: Visit) => Promise<import("./types.js").Receipt | undefined>} Act */

const PLAYER_TYPES = "The player types this";

const pin = () => group(PLAYER_TYPES, secret("PIN", "pin"));
const cashTaken = () => field("Cash taken", "amount", { inputmode: "decimal", placeholder: "$" });

/** @param {Visit} visit */
function about({ account }) {
  return h("p", { class: "muted" }, `Account ${accountNumber(account.number)} holds ${money(account.balance_cents)}.`);
}

/** @param {Pending} pending @returns {ReturnType<Act>} */
export function openAccount(pending) {
  const fields = [
    cashTaken(),
    checkbox("I have checked that the player is 19 or older", "adult", { required: true }),
    group(PLAYER_TYPES, newSecret("PIN", "PIN", 4)),
  ];
  return ask("New account", fields, "Open account", (value) =>
    pending.send("/accounts", {
      amount_cents: readMoney(value("amount")),
      pin: readNewSecret(value),
      age_confirmed: value("adult") === "on",
    }),
  );
}

/** @type {Act} */
export function topUp(pending, visit) {
  return ask("Top up", [about(visit), cashTaken(), pin()], "Top up", (value) =>
    pending.send("/accounts/top-ups", {
      account: visit.reference,
      pin: value("pin"),
      amount_cents: readMoney(value("amount")),
    }),
  );
}

/** @type {Act} */
export function cashOut(pending, visit) {
  const amount = field("Amount", "amount", {
    required: false,
    inputmode: "decimal",
    placeholder: "All",
    hint: "Leave it empty for the whole balance.",
  });
  return ask("Cash out", [about(visit), amount, pin()], "Cash out", (value) => {
    const cents = value("amount").trim() ? readMoney(value("amount")) : null;
    return pending.send("/accounts/cash-outs", { account: visit.reference, pin: value("pin"), amount_cents: cents });
  });
}

/** @type {Act} */
export function closeAccount(pending, visit) {
  const warning = h(
    "p",
    {},
    "A game in play is played out first. Then the whole balance is paid, and the account cannot be used again.",
  );
  return ask("Close account", [about(visit), warning, pin()], "Close and pay", (value) =>
    pending.send("/accounts/closures", { account: visit.reference, pin: value("pin") }),
  );
}

/** @type {Act} */
export function replaceSlip(pending, visit) {
  const fields = [
    h("p", { class: "muted" }, "The old slip becomes void. The PIN shows that the account is the player's."),
    pin(),
    ...overrideFields(),
  ];
  /** @param {import("../lib/forms.js").Values} value */
  const send = (value) =>
    pending.send("/accounts/slip-replacements", {
      account: visit.reference,
      pin: value("pin"),
      ...readOverride(value),
    });
  return ask("Lost slip", fields, "Replace slip", send, "wide");
}

/** @type {Act} */
export function resetPin(pending, visit) {
  const scanned = visit.reference.replace(/\D/g, "") !== visit.account.number;
  const proof = scanned
    ? "The slip has been scanned."
    : "The slip has not been scanned, so one of the two staff must be a supervisor.";
  const fields = [
    h("p", { class: "muted" }, proof),
    group(PLAYER_TYPES, newSecret("New PIN", "New PIN", 4)),
    ...overrideFields(),
  ];
  /** @param {import("../lib/forms.js").Values} value */
  const send = (value) =>
    pending.send("/accounts/pin-resets", {
      account: visit.reference,
      new_pin: readNewSecret(value),
      ...readOverride(value),
    });
  return ask("Forgotten PIN", fields, "Reset PIN", send, "wide");
}
