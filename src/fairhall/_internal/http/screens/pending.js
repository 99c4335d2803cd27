import { Refusal, randomHex } from "./api.js";
import { tell } from "./forms/dialog.js";
import { h, sleep } from "./dom.js";
import { unsettleAll } from "./taps.js";

/** @typedef {{key: string, path: string, printed?: boolean}} Held */

const RETRY_MS = 2000;

/** The request's answer, or null once the server has made sure that it never will go through. @param {import("./api.js").Api} api @param {Held} held */
async function resolve(api, { key, path }) {
  for (;;) {
    try {
      return await api.post(`/answers/${key}`, { path: `/api/v1${path}` });
    } catch (error) {
      if (!(error instanceof Refusal && error.status >= 500)) throw error;
      await sleep(RETRY_MS);
    }
  }
}

/**
 * Send a request that moves money, and fail only when it is certain that none has moved or will.
 * A refusal alone does not show that: it may answer a retry, while the first try is still on its way.
 * @param {import("./api.js").Api} api @param {Held} held @param {object} body
 */
export async function sendSurely(api, held, body) {
  const answer = await api.post(held.path, body, held.key).catch(async (error) => {
    const late = await resolve(api, held);
    if (!late) throw error;
    return late;
  });
  unsettleAll();
  return answer;
}

/**
 * The one request for money that a screen has in hand, from its sending until its paper is done with.
 * Its key outlives a reload. Its body may hold a PIN, so that is never stored.
 */
export class Pending {
  /** @param {import("./api.js").Api} api @param {string} owner */
  constructor(api, owner) {
    this.api = api;
    this.name = `pending ${owner}`;
  }

  /** @returns {Held | null} */
  get held() {
    return JSON.parse(sessionStorage.getItem(this.name) ?? "null");
  }

  set held(held) {
    sessionStorage.setItem(this.name, JSON.stringify(held));
  }

  /** Keys whose papers are out, which the server has yet to hear. @returns {string[]} */
  get unconfirmed() {
    return JSON.parse(sessionStorage.getItem(`${this.name} unconfirmed`) ?? "[]");
  }

  set unconfirmed(keys) {
    sessionStorage.setItem(`${this.name} unconfirmed`, JSON.stringify(keys));
  }

  /** Each request has a key of its own, so no answer can be taken for another's. @param {string} path @param {object} body */
  async send(path, body) {
    const held = { key: randomHex(16), path };
    this.held = held;
    try {
      return await sendSurely(this.api, held, body);
    } catch (error) {
      this.held = null;
      throw error;
    }
  }

  /** For a request that has no paper to be done with. @param {string} path @param {object} body */
  async complete(path, body) {
    const answer = await this.send(path, body);
    this.finish(false);
    return answer;
  }

  /** After a reload, for a request whose effect the screen shows anyway. */
  acknowledge() {
    this.finish(false);
    return tell("Your last request went through", [h("p", {}, "There is no need to enter it again.")]);
  }

  /** After a reload: the answer that was never finished with, and the path that gave it. */
  async recover() {
    for (const key of this.unconfirmed) this.confirm(key);
    const held = this.held;
    if (!held) return null;
    const answer = await resolve(this.api, held);
    if (answer) return { path: held.path, answer };
    this.held = null;
    tell("Your last request was not recorded", [h("p", {}, "No money moved. Enter it again if it is still wanted.")]);
    return null;
  }

  /** True only the first time for each request, reloads included. */
  claimPrinting() {
    const held = this.held;
    if (!held || held.printed) return false;
    this.held = { ...held, printed: true };
    return true;
  }

  /** @param {boolean} printedSecret */
  finish(printedSecret) {
    const key = this.held?.key;
    this.held = null;
    if (!key || !printedSecret) return;
    this.unconfirmed = [...this.unconfirmed, key];
    this.confirm(key);
  }

  /** @param {string} key */
  async confirm(key) {
    await this.api.send("PUT", `/answers/${key}/printed`).catch(() => {});
    this.unconfirmed = this.unconfirmed.filter((other) => other !== key);
  }
}
