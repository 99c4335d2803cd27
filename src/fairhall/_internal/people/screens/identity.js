// The part of a form that records a person's ID.

import { h } from "../../http/screens/dom.js";
import { checkbox, field, row } from "../../http/screens/forms/fields.js";

/** @typedef {import("../../http/screens/forms/forms.js").Values} Values */

export function birthField() {
  return field("Date of birth", "born", { type: "date", max: "9999-12-31", sentAs: "born_on identity.born_on" });
}

export function identityFields() {
  return row(
    field("Name on ID", "id-name", { sentAs: "identity.name name" }),
    field("Kind of ID", "id-document", { sentAs: "identity.document document" }),
    field("ID number", "id-number", { sentAs: "identity.number number" }),
    birthField(),
  );
}

/** @param {Values} value */
export function readIdentity(value) {
  return {
    name: value("id-name"),
    document: value("id-document"),
    number: value("id-number"),
    born_on: value("born"),
  };
}

/** For a deposit or a cash-out. The fields show once the box is ticked. */
export function optionalIdentity() {
  const fields = h("fieldset", { class: "bare", hidden: true, disabled: true }, identityFields());
  const tick = checkbox("Record the player's ID", "with-id", {
    onchange: () => (fields.hidden = fields.disabled = !fields.disabled),
  });
  return h("div", { class: "stack" }, tick, fields);
}

/** @param {Values} value */
export function readOptionalIdentity(value) {
  return value("with-id") ? readIdentity(value) : null;
}
