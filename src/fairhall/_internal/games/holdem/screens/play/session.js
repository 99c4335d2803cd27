// The web player, if one is signed in.

import { Api } from "../../../../http/screens/api.js";
import { tell } from "../../../../http/screens/forms/dialog.js";
import { h } from "../../../../http/screens/dom.js";
import { Pending } from "../../../../http/screens/pending.js";

const TOKEN = "web token";
const NOTICES = "web notices";
const FAREWELL = "web farewell";

/** @typedef {{api: Api, pending: Pending, player: import("../../../../http/screens/types.js").Player}} Session */

/** @param {{token: string, notices: string[]}} session @param {string} tab */
export function begin({ token, notices }, tab) {
  sessionStorage.setItem(NOTICES, JSON.stringify(notices));
  sessionStorage.setItem(TOKEN, token);
  location.hash = tab;
  location.reload();
}

/** @param {string} why */
export function end(why) {
  sessionStorage.removeItem(TOKEN);
  sessionStorage.setItem(FAREWELL, why);
  location.hash = "account";
  location.reload();
}

/** They stay through a reload, until the player has closed them. */
export async function showNotices() {
  /** @type {string[]} */
  const notices = JSON.parse(sessionStorage.getItem(NOTICES) ?? "[]");
  if (notices.length)
    await tell(
      "About your account",
      notices.map((notice) => h("p", { class: "note" }, notice)),
    );
  sessionStorage.removeItem(NOTICES);
}

export function farewell() {
  const why = sessionStorage.getItem(FAREWELL);
  sessionStorage.removeItem(FAREWELL);
  return why;
}

/** @returns {Promise<Session | null>} */
export async function resume() {
  const token = sessionStorage.getItem(TOKEN);
  if (!token) return null;
  const api = new Api(token, { signedOut: (refusal) => end(refusal.message) });
  const player = await api.get("/player-session");
  return { api, player, pending: new Pending(api, `web ${player.account_number}`) };
}

/** @param {Session} session */
export async function signOut({ api }) {
  await api.send("DELETE", "/player-session");
  end("");
}
