import { Refusal, randomHex } from "./api.js";

/**
 * The one request for money that a counter has in hand, from its first sending until its paper is done with.
 * Its key outlives a reload. Its body may hold a PIN, so that is never stored.
 */
export class Pending {
  /** @param {import("./api.js").Api} api @param {string} owner */
  constructor(api, owner) {
    this.api = api;
    this.name = `pending ${owner}`;
  }

  get key() {
    return sessionStorage.getItem(this.name);
  }

  /** @param {string} path @param {object} body */
  async send(path, body) {
    const key = this.key ?? randomHex(16);
    sessionStorage.setItem(this.name, key);
    sessionStorage.setItem(`${this.name} unanswered`, "yes");
    try {
      return await this.api.post(path, body, key);
    } catch (error) {
      // The request from before a reload got there after all, so its answer is the one to show.
      if (error instanceof Refusal && error.code === "key-reused") return await this.api.get(`/answers/${key}`);
      throw error;
    } finally {
      sessionStorage.removeItem(`${this.name} unanswered`);
    }
  }

  /**
   * After a reload: the answer that was never finished with, or whether a request was lost on its way.
   * @returns {Promise<{answer?: any, lost?: boolean}>}
   */
  async recover() {
    if (!this.key) return {};
    const lost = sessionStorage.getItem(`${this.name} unanswered`) !== null;
    sessionStorage.removeItem(`${this.name} unanswered`);
    try {
      return { answer: await this.api.get(`/answers/${this.key}`) };
    } catch (error) {
      if (error instanceof Refusal && error.status === 404) return { lost };
      throw error;
    }
  }

  /** @param {boolean} printedSecret */
  async finish(printedSecret) {
    if (printedSecret) await this.api.send("PUT", `/answers/${this.key}/printed`);
    sessionStorage.removeItem(this.name);
  }
}
