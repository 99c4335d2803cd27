// The founders each type a password of their own, and then enrol a second factor.

import { Api, Refusal } from "../../../../http/screens/api.js";
import { button, h } from "../../../../http/screens/dom.js";
import { checkbox, field, group, row, secret } from "../../../../http/screens/forms/fields.js";
import { form } from "../../../../http/screens/forms/forms.js";
import { factorsPanel } from "../../../../staff/screens/second-factors.js";
import { rememberStaff } from "../../../../staff/screens/shift.js";
import { show } from "./steps.js";

/** @typedef {{name: string, username: string, password: string}} Founder */

/** @param {string} legend @param {string} who Each field's name begins with it. @param {string} path Where the API has them. */
function founderFields(legend, who, path) {
  const unseen = { minlength: 10, autocomplete: "new-password" };
  return group(
    legend,
    row(
      field("Name", `${who}-name`, { sentAs: `${path}name` }),
      field("Username", `${who}-username`, { maxlength: 60, sentAs: `${path}username` }),
    ),
    row(
      secret("Password", `${who}-password`, { ...unseen, hint: "Four unrelated words make a strong one." }),
      secret("Password again", `${who}-again`, unseen),
    ),
  );
}

/** @param {import("../../../../http/screens/forms/forms.js").Values} value @param {string} who @returns {Founder} */
function readFounder(value, who) {
  const [name, username, password] = [value(`${who}-name`), value(`${who}-username`), value(`${who}-password`)];
  if (password !== value(`${who}-again`))
    throw new Refusal(422, "mismatch", "", { [`${who}-again`]: "The two entries differ. Type them again." });
  return { name, username, password };
}

/** @returns {Promise<[string, Founder[]]>} The first founder's token, and all of them. */
function askForFounders() {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  const other = founderFields("The second administrator types this", "other", "others.");
  const cost = h(
    "p",
    { class: "note", hidden: true },
    "Prizes cannot be changed, nor any login confirmed, until you add one with the server's key file.",
  );
  const alone = checkbox("There is no second administrator yet", "alone", {
    onchange: () => (cost.hidden = !(other.hidden = other.disabled = !other.disabled)),
  });
  const fields = [
    founderFields("The first administrator types this", "first", ""),
    other,
    alone,
    cost,
    field("Setup code", "code", { value: code, hint: "It is printed where the server was started." }),
  ];
  return new Promise((resolve) => {
    const entry = form(fields, "Create logins", async (value) => {
      const [first, others] = [readFounder(value, "first"), value("alone") ? [] : [readFounder(value, "other")]];
      const { token } = await new Api().post("/setup", { ...first, others, code: value("code") });
      history.replaceState(null, "", location.pathname);
      resolve([token, [first, ...others]]);
    });
    const advice = "Whatever makes money or power takes two people, so Fairhall starts with two administrators.";
    show("Founders", "Name the founders", advice, entry);
  });
}

/** @param {Api} api @param {string} name @param {boolean} mayWait @returns {Promise<void>} */
function enrol(api, name, mayWait) {
  return new Promise(async (resolve) => {
    const panel = await factorsPanel(api, ({ factors }) => factors.length > 0 && resolve());
    const later = button("They will do it when they sign in", () => resolve(), { class: "quiet" });
    const advice = "An administrator signs in with a password and an app or a passkey of their own.";
    show(
      "Second factors",
      `A second factor for ${name}`,
      advice,
      panel,
      mayWait && h("div", { class: "buttons" }, later),
    );
  });
}

export async function found() {
  const [token, [first, ...others]] = await askForFounders();
  rememberStaff(token);
  await enrol(new Api(token), first?.name ?? "", false);
  for (const { name, username, password } of others) {
    // If they have enrolled at another screen meanwhile, this is refused, and there is nothing left to do.
    const session = await new Api().post("/staff-session", { username, password }).catch(() => null);
    if (!session) continue;
    const api = new Api(session.token);
    await enrol(api, name, true);
    await api.send("DELETE", "/staff-session");
  }
}
