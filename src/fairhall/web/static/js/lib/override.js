// The part of a form that records the player's ID, a reason and a second person.

import { field, group, row, secret } from "./forms.js";

export function identityFields() {
  return row(field("Name on ID", "id-name"), field("Kind of ID", "id-document"), field("ID number", "id-number"));
}

/** @param {import("./forms.js").Values} value */
export function readIdentity(value) {
  return { name: value("id-name"), document: value("id-document"), number: value("id-number") };
}

export function overrideFields() {
  return [
    identityFields(),
    field("Reason", "reason", { minlength: 3, maxlength: 300 }),
    group(
      "A second member of staff types this",
      row(field("Their username", "second"), secret("Their password", "second-password")),
    ),
  ];
}

/** @param {import("./forms.js").Values} value */
export function readOverride(value) {
  return {
    reason: value("reason"),
    identity: readIdentity(value),
    second: { username: value("second"), password: value("second-password") },
  };
}
