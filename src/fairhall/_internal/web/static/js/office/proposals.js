// Proposing a change, which takes a reason and a second person.

import { Refusal } from "../lib/api.js";
import { ask, tell } from "../lib/dialog.js";
import { h, table } from "../lib/dom.js";
import { money, readMoney } from "../lib/format.js";
import { field, group, moneyField, row, secret, select } from "../lib/forms.js";

/** @typedef {import("../lib/pending.js").Pending} Pending */
/** @typedef {{effects: {figure: string, old: string | null, new: string | null}[], warnings: string[]}} Preview */

/** @param {Preview} preview */
export function effects(preview) {
  const rows = preview.effects.map((effect) => [
    effect.figure,
    effect.old ?? "None",
    h("strong", {}, effect.new ?? "None"),
  ]);
  const compared = table(["What", "Before", "After"], rows);
  compared.className = "even";
  return [compared, ...preview.warnings.map((warning) => h("p", { class: "note" }, warning))];
}

/**
 * @param {Pending} pending
 * @param {string} title
 * @param {import("../lib/dom.js").Child[]} fields
 * @param {string} path
 * @param {(value: import("../lib/forms.js").Values) => object} body
 */
export async function propose(pending, title, fields, path, body) {
  const login = row(
    field("Their username", "second", { required: false }),
    secret("Their password", "second-password", { required: false }),
  );
  const advice = h(
    "p",
    { class: "muted small" },
    "Leave these empty, and a change that needs them waits in the Office, under Changes.",
  );
  const grounds = [
    field("Reason", "reason", { minlength: 3, maxlength: 300 }),
    group("A second person approves", login, advice),
  ];
  /** @param {import("../lib/forms.js").Values} value */
  function send(value) {
    if (!value("second") !== !value("second-password"))
      throw new Refusal(422, "half-login", "Give both their username and their password, or neither.");
    const second = value("second") ? { username: value("second"), password: value("second-password") } : null;
    return pending.complete(path, { ...body(value), reason: value("reason"), second });
  }
  const change = await ask(title, [...fields, ...grounds], "Propose", send, "wide");
  if (change)
    await tell(
      change.state === "applied" ? "The change is made" : "It waits for a second person",
      [h("p", {}, change.title), ...effects(change)],
      "wide",
    );
  return change;
}

/** @param {{kind: string}} line */
export function isCorrectable({ kind }) {
  return kind === "deposit" || kind === "cash-out";
}

/** @param {Pending} pending @param {number} id @param {string} kind @param {number} cents */
export function askReversal(pending, id, kind, cents) {
  const fields = [
    h(
      "p",
      {},
      `Transaction ${id} is a ${kind} of ${money(Math.abs(cents))}. It stays on the statement, with the correction after it.`,
    ),
    moneyField("Cash that really changed hands", "amount", undefined, { hint: "0 reverses all of it." }),
  ];
  return propose(pending, `Correct a ${kind}`, fields, "/changes/reversals", (value) => ({
    transaction_id: id,
    correct_cents: readMoney(value("amount"), 0),
  }));
}

/** @param {Pending} pending @param {number} accountId */
export function askAdjustment(pending, accountId) {
  const way = select("Way", "sign", [
    [1, "Add to the balance"],
    [-1, "Take from the balance"],
  ]);
  return propose(
    pending,
    "Adjust the balance",
    [row(way, moneyField("Amount", "amount"))],
    "/changes/adjustments",
    (value) => ({
      account_id: accountId,
      amount_cents: Number(value("sign")) * readMoney(value("amount")),
    }),
  );
}
