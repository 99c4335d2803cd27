// The hall's first cashier and supervisor: invited, given the keyboard for a password, and confirmed by the founders.

import { Api, randomHex } from "../../../../http/screens/api.js";
import { button, h } from "../../../../http/screens/dom.js";
import { group, newStaffPassword, readNewSecret } from "../../../../http/screens/forms/fields.js";
import { form } from "../../../../http/screens/forms/forms.js";
import { readSecondLogin, secondLoginFields } from "../../../../staff/screens/second-person.js";
import { WHAT_IT_MEANS, sendConfirmations } from "../../../directory/screens/confirming.js";
import { nameFields } from "../../../directory/screens/entry-forms.js";
import { show } from "./steps.js";

/** @typedef {import("../../../directory/screens/confirming.js").Listed} Listed */

const ROLES = {
  cashier: "Cashiers open accounts and handle cash, each through their own till.",
  supervisor: "A supervisor signs off tills, and is the second person for a lost slip or a forgotten PIN.",
};

/**
 * Show the next step that the hall's staff need, if there is one.
 * @param {Api} api @param {import("../../../../http/screens/types.js").Venue} hall @param {() => Promise<void>} next
 * @returns {Promise<boolean>}
 */
export async function askAboutStaff(api, hall, next) {
  /** @type {Listed[]} */
  const staff = (await api.all(`/staff?venue_id=${hall.id}`)).filter((member) => member.active);
  /** @param {string} step */
  const isPutOff = (step) => sessionStorage.getItem(`put off ${step}`) !== null;
  /** @param {string} label @param {string} step */
  const putOff = (label, step) =>
    button(label, () => (sessionStorage.setItem(`put off ${step}`, ""), next()), { class: "quiet" });

  /** @param {string} role @param {string} advice */
  function invite(role, advice) {
    const entry = form([nameFields()], `Add ${role}`, (value) => {
      const login = { name: value("name"), username: value("username"), role, venue_id: hall.id };
      return api.post("/changes/logins", { ...login, reason: "First set-up" }, randomHex(16)).then(next);
    });
    show("Staff", `Add a ${role} at ${hall.name}`, advice, entry);
  }

  /** @param {{staff: Listed, code: string}} held */
  function askForPassword({ staff: { name, username }, code }) {
    const entry = form(
      [newStaffPassword("Password")],
      "Set password",
      (value) => new Api().post("/staff-passwords", { username, code, password: readNewSecret(value) }).then(next),
      putOff("They are not here", username),
    );
    const advice = "Hand them the keyboard. If they are not here, their one-time code waits under Staff in the Office.";
    show("Staff", `${name} chooses a password`, advice, entry);
  }

  /** @param {Listed[]} people */
  function confirm(people) {
    const entry = form(
      [
        h("p", {}, people.map(({ name }) => name).join(" and ")),
        group("The second administrator types this", secondLoginFields(true)),
      ],
      "We both confirm",
      (value) => sendConfirmations(api, people, readSecondLogin(value)).then(next),
      putOff("Later, in the Office", "confirming"),
    );
    show("Staff", "Confirm their logins", WHAT_IT_MEANS, entry);
  }

  /** @type {{staff: Listed, code: string}[]} */
  const codes = await api.all("/sign-in-codes");
  for (const [role, advice] of Object.entries(ROLES)) {
    const member = staff.find((one) => one.role === role);
    const held = codes.find((one) => one.staff.id === member?.id && !isPutOff(one.staff.username));
    if (!member) invite(role, advice);
    else if (held) askForPassword(held);
    else continue;
    return true;
  }
  const ready = staff.filter((one) => one.has_password && !one.must_choose_password && !one.confirmed);
  if (!ready.length || isPutOff("confirming") || (await api.get("/staff/pairs")).advice.length) return false;
  confirm(ready);
  return true;
}
