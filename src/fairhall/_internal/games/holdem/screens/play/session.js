// The web player, if one is signed in.

import { Api } from "../../../../http/screens/api.js";
import { Pending } from "../../../../http/screens/pending.js";

const TOKEN = "web token";
const FAREWELL = "web farewell";

/** @typedef {{api: Api, pending: Pending, player: import("../../../../http/screens/types.js").Player}} Session */

/** @param {string} token @param {string} tab */
export function begin(token, tab) {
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
