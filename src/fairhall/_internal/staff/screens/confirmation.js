// What the owner of an unconfirmed login is told.

import { tell } from "../../http/screens/forms/dialog.js";
import { button, facts, fill, h, oneAtATime, sleep } from "../../http/screens/dom.js";
import { showAlone } from "./sign-in.js";

/** @typedef {import("../../http/screens/api.js").Api} Api */
/** @typedef {import("../../http/screens/types.js").Staff} Staff */

const TITLE = "Your login is not confirmed yet";
const EVERY_MS = 3000;

/** @param {Api} api @param {Staff} member */
async function progress(api, member) {
  /** @type {{confirmed_by: string[], managers: string[], advice: string | null}} */
  const { confirmed_by: done, managers, advice } = await api.get(`/staff/${member.id}/confirmations`);
  const left = managers.filter((name) => !done.includes(name));
  return [
    h("p", {}, "Tell two managers that you chose your own password. Each confirms it under Staff in the Office."),
    facts([["Confirmed by", done.join(", ") || "Nobody yet"], left.length > 0 && ["Who can", left.join(", ")]]),
    advice && h("p", { class: "note" }, advice),
  ];
}

/** For a screen on which they can work meanwhile. @param {Api} api @param {Staff} member */
export function unconfirmedButton(api, member) {
  async function explain() {
    if ((await api.get("/staff-session")).confirmed) return element.remove();
    const limit = h("p", {}, "You can sell and pay as usual, but take no part in an act that needs two people.");
    await tell(TITLE, [limit, ...(await progress(api, member))]);
  }
  const element = button("Not confirmed yet", oneAtATime(explain));
  return element;
}

/** @param {string} title @param {Api} api @param {Staff} member @param {HTMLElement} signOut @returns {Promise<never>} */
export async function awaitConfirmation(title, api, member, signOut) {
  const status = h("div", { class: "stack" }, await progress(api, member));
  const content = h("div", { class: "stack" }, status, h("div", { class: "buttons" }, signOut));
  showAlone(title, TITLE, "This screen opens by itself once it is.", content);
  while (!(await api.get("/staff-session")).confirmed) {
    await sleep(EVERY_MS);
    fill(status, await progress(api, member));
  }
  location.reload();
  return new Promise(() => {});
}
