// A member of staff's own second factors.

import { saveFile } from "../../http/screens/api.js";
import { ask, modal } from "../../http/screens/forms/dialog.js";
import { button, fill, h, oneAtATime, table } from "../../http/screens/dom.js";
import { field, secret } from "../../http/screens/forms/fields.js";
import { dateTime, plural } from "../../http/screens/format.js";
import { canUsePasskeys, makePasskey } from "./passkeys.js";
import { qrCode } from "../../http/screens/paper/qr.js";

/** @typedef {import("../../http/screens/api.js").Api} Api */
/** @typedef {{id: number, kind: string, at: string, host: string | null}} Factor */
/** @typedef {{factors: Factor[], recovery_codes_left: number, enrol_by: string | null}} Factors */

const PATH = "/staff-session/factors";
const SCREEN_MODULE_MM = 1.1;

/** @template Answer @param {string} title @param {string} verb @param {(password: string) => Promise<Answer>} action */
function withPassword(title, verb, action) {
  const fields = [secret("Your password", "password", { autocomplete: "current-password" })];
  return ask(title, fields, verb, (value) => action(value("password")));
}

/** @param {Api} api */
async function addApp(api) {
  const begun = await withPassword("Add an authenticator app", "Next", (password) =>
    api.post(PATH, { kind: "app", password }),
  );
  if (!begun) return undefined;
  const key = h(
    "p",
    {},
    "Scan this with the app, or type its key: ",
    h("code", {}, begun.secret.replace(/.{4}/g, "$& ")),
  );
  const fields = [
    h("div", { class: "enrolment" }, qrCode(begun.qr_code, "QR code for the app", SCREEN_MODULE_MM), key),
    field("The app's code", "code", { inputmode: "numeric", autocomplete: "one-time-code" }),
  ];
  return ask("Add an authenticator app", fields, "Confirm", (value) =>
    api.send("PUT", `${PATH}/${begun.id}/confirmation`, { code: value("code") }),
  );
}

/** @param {Api} api */
function addPasskey(api) {
  return withPassword("Add a passkey", "Make the passkey", async (password) => {
    const { id, options } = await api.post(PATH, { kind: "passkey", password, host: location.hostname });
    return api.send("PUT", `${PATH}/${id}/confirmation`, { passkey: await makePasskey(options) });
  });
}

/** @param {{recovery_codes: string[]} | null | undefined} answer */
async function showRecoveryCodes(answer) {
  const codes = answer?.recovery_codes ?? [];
  if (!codes.length) return;
  const save = () => saveFile(new Blob([`${codes.join("\n")}\n`]), "fairhall-recovery-codes.txt");
  const content = (/** @type {() => void} */ close) => [
    h("p", {}, "Each signs you in once, with your password, if you lose your second factor. They are not shown again."),
    h(
      "ul",
      { class: "recovery-codes" },
      codes.map((code) => h("li", {}, h("code", {}, code))),
    ),
    h(
      "div",
      { class: "buttons" },
      button("Save as a file", save),
      button("I have kept them", close, { class: "primary" }),
    ),
  ];
  await modal("Your recovery codes", content, { insistent: true });
}

/** It draws itself again after each change. @param {Api} api @param {(found: Factors) => void} [changed] */
export async function factorsPanel(api, changed = undefined) {
  const element = h("div", { class: "stack" });
  /** @param {string} label @param {() => Promise<any>} action @param {Record<string, unknown>} [attributes] */
  const act = (label, action, attributes) =>
    button(
      label,
      oneAtATime(() => action().then(showRecoveryCodes).then(draw).then(changed)),
      attributes,
    );
  /** @param {Factor} factor */
  const remove = ({ id }) =>
    withPassword("Remove this second factor", "Remove", (password) => api.post(`${PATH}/${id}/removal`, { password }));
  const renew = () =>
    withPassword("Replace your recovery codes", "Replace", (password) =>
      api.post("/staff-session/recovery-codes", { password }),
    );

  async function draw() {
    /** @type {Factors} */
    const found = await api.get(PATH);
    const rows = found.factors.map((factor) => [
      factor.kind === "app" ? "Authenticator app" : `Passkey for ${factor.host}`,
      dateTime(factor.at),
      act("Remove", () => remove(factor), { class: "quiet slim" }),
    ]);
    const has = rows.length > 0;
    fill(
      element,
      has ? table(["Second factor", "Added", "_Actions"], rows) : h("p", {}, "You sign in with a password alone."),
      has && h("p", { class: "muted" }, `${plural(found.recovery_codes_left, "recovery code")} left.`),
      h(
        "div",
        { class: "row" },
        act("Add an authenticator app", () => addApp(api)),
        canUsePasskeys && act("Add a passkey", () => addPasskey(api)),
        has && act("New recovery codes", renew),
      ),
      !canUsePasskeys && h("p", { class: "muted small" }, "A passkey needs a recent browser, and HTTPS or localhost."),
    );
    return found;
  }

  await draw();
  return element;
}

/** @param {Api} api @param {(found: Factors) => void} changed */
export async function factorsDialog(api, changed) {
  const panel = await factorsPanel(api, changed);
  const content = (/** @type {() => void} */ close) => [panel, h("div", { class: "buttons" }, button("Close", close))];
  return modal("Your second factors", content, { style: "wide" });
}

/** For someone who still has time. @param {Api} api */
export async function enrolmentDeadline(api) {
  /** @type {Factors} */
  const { enrol_by: by } = await api.get(PATH);
  return by && `Enrol a second factor by ${dateTime(by)}`;
}
