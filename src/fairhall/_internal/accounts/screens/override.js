// The part of a form that records the player's ID, a reason and a second person.

import { h } from "../../http/screens/dom.js";
import { field } from "../../http/screens/forms/fields.js";
import { identityFields, readIdentity } from "../../people/screens/identity.js";
import { secondPersonFields, withSecond } from "../../staff/screens/second-person.js";

export function overrideFields() {
  return [identityFields(), field("Reason", "reason", { minlength: 3, maxlength: 300 }), secondPersonFields()];
}

/**
 * @param {import("../../http/screens/pending.js").Pending} pending @param {import("../../http/screens/forms/forms.js").Values} value
 * @param {string} path @param {object} body
 */
export function sendOverride(pending, value, path, body) {
  const grounds = { reason: value("reason"), identity: readIdentity(value) };
  return withSecond(pending.api, value, (second) => pending.send(path, { ...body, ...grounds, second }));
}

/** For the first payment of paper or a balance from before a recovery. */
export function olderPaperFields() {
  const why = "This is from before a recovery, and may have been paid already. Check the venue's receipts first.";
  return [h("p", { class: "note" }, why), identityFields(), secondPersonFields()];
}

/** @type {typeof sendOverride} */
export function payOlderPaper(pending, value, path, body) {
  const identity = readIdentity(value);
  return withSecond(pending.api, value, (second) => pending.send(path, { ...body, identity, second }));
}
