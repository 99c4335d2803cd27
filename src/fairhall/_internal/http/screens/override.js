// The part of a form that records the player's ID, a reason and a second person.

import { Refusal } from "./api.js";
import { modal } from "./dialog.js";
import { button, h, sleep } from "./dom.js";
import { checkbox, field, group, row, secret } from "./fields.js";
import { identityFields, readIdentity } from "./identity.js";

/** @typedef {import("./api.js").Api} Api */
/** @typedef {import("./forms.js").Values} Values */

/** @param {boolean} required */
export function secondLoginFields(required) {
  return row(
    field("Their username", "second", { required }),
    secret("Their password", "second-password", { required }),
    field("Their code, if they have one", "second-code", { required: false, sentAs: "second.code" }),
  );
}

/** Null if it was left empty. @param {Values} value */
export function readSecondLogin(value) {
  if (!value("second") !== !value("second-password"))
    throw new Refusal(422, "half-login", "Give both their username and their password, or neither.");
  const login = { username: value("second"), password: value("second-password"), code: value("second-code") || null };
  return login.username ? login : null;
}

export function overrideFields() {
  const login = h("fieldset", { class: "bare" }, secondLoginFields(true));
  const elsewhere = checkbox("They are not here: ask them at another screen", "elsewhere", {
    onchange: () => (login.hidden = login.disabled = !login.disabled),
  });
  return [
    identityFields(),
    field("Reason", "reason", { minlength: 3, maxlength: 300 }),
    group("A second member of staff types this", login, elsewhere),
  ];
}

/** @param {Api} api @param {Values} value @param {string} act @param {string} subject */
export async function readOverride(api, value, act, subject) {
  const grounds = { reason: value("reason"), identity: readIdentity(value) };
  const second = value("elsewhere") ? await approval(api, { act, subject, ...grounds }) : readSecondLogin(value);
  return { ...grounds, second };
}

/** @param {Api} api @param {object} request @returns {Promise<number>} */
async function approval(api, request) {
  let { id, state } = await api.post("/approvals", request);
  let waiting = true;
  await modal("Waiting for a second person", (close) => {
    (async () => {
      while (waiting && state === "waiting") {
        await sleep(1000);
        ({ state } = await api.get(`/approvals/${id}`));
      }
      close();
    })();
    const advice = h(
      "p",
      {},
      `Ask a colleague or an administrator to approve request ${id} at `,
      h("code", {}, `${location.origin}/approvals`),
    );
    return [advice, h("div", { class: "buttons" }, button("Stop waiting", close))];
  });
  waiting = false;
  if (state !== "approved")
    throw new Refusal(
      403,
      "not-approved",
      state === "declined" ? "The second person declined." : "Nobody has approved it.",
    );
  return id;
}
