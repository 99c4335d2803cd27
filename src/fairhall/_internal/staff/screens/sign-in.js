// The staff's sign-in form: a password, then any second factor. A new login starts from a one-time code.

import { Api, Refusal } from "../../http/screens/api.js";
import { ask, tellRefusal } from "../../http/screens/forms/dialog.js";
import { bar, button, byId, h, oneAtATime, present } from "../../http/screens/dom.js";
import { field, newStaffPassword, readNewSecret, secret } from "../../http/screens/forms/fields.js";
import { form } from "../../http/screens/forms/forms.js";
import { canUsePasskeys, signWithPasskey } from "./passkeys.js";

/** @typedef {{username: string, password: string}} Login */
/** @typedef {{token: string, staff: import("../../http/screens/types.js").Staff}} Session */

const visitor = new Api(null, { impatient: true });

/** @param {string} title @param {string} heading @param {string | null} note @param {HTMLElement} content */
export function showAlone(title, heading, note, content) {
  const panel = h(
    "section",
    { class: "panel stack narrow" },
    h("h2", {}, heading),
    h("p", { class: "note" }, note),
    content,
  );
  present(byId("screen"), bar(title, "Staff only"), h("main", { class: "centred" }, panel));
}

/**
 * @param {string} title @param {string | null} note
 * @param {(session: Session) => Promise<void>} admit It may refuse, and the form then says why.
 */
export function signInForm(title, note, admit) {
  /** @param {Login} login @param {object} [proof] */
  const send = async (login, proof) => admit(await visitor.post("/staff-session", { ...login, ...proof }));
  /** @param {Login} login */
  const begin = (login) =>
    send(login).catch((error) => {
      if (!(error instanceof Refusal && error.code === "second-factor-needed")) throw error;
      askForFactor(login);
    });

  /** @param {Login} login */
  function askForFactor(login) {
    async function byPasskey() {
      const { options } = await visitor.post("/staff-session/passkey-challenges", {
        ...login,
        host: location.hostname,
      });
      await send(login, { passkey: await signWithPasskey(options) });
    }
    const hint = "From your authenticator app, or one of your recovery codes";
    const others = [
      button("Back", () => signInForm(title, null, admit), { class: "quiet" }),
      canUsePasskeys &&
        button(
          "Use a passkey",
          oneAtATime(() => byPasskey().catch(tellRefusal)),
        ),
    ];
    const fields = [field("Code", "code", { hint, autocomplete: "one-time-code" })];
    showAlone(
      title,
      "Your second factor",
      null,
      form(fields, "Sign in", (value) => send(login, { code: value("code") }), others),
    );
  }

  async function withCode() {
    if (await choosePassword())
      signInForm(title, "Your password is set. Sign in with it, and tell two managers that you have it.", admit);
  }

  const fields = [
    field("Username", "username", { autocomplete: "username" }),
    secret("Password", "password", { autocomplete: "current-password" }),
  ];
  const entry = form(
    fields,
    "Sign in",
    (value) => begin({ username: value("username"), password: value("password") }),
    button("I have a one-time code", withCode, { class: "quiet" }),
  );
  showAlone(title, "Sign in", note, entry);
}

function choosePassword() {
  const fields = [
    field("Your username", "username", { autocomplete: "username" }),
    field("One-time code", "one-time", { sentAs: "code" }),
    newStaffPassword("New password"),
  ];
  return ask("Choose your password", fields, "Set password", async (value) => {
    await visitor.post("/staff-passwords", {
      username: value("username"),
      code: value("one-time"),
      password: readNewSecret(value),
    });
    return true;
  });
}
