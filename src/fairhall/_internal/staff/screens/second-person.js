// The second person of an act: they type their login at this screen, or approve from their own.

import { Refusal } from "../../http/screens/api.js";
import { modal } from "../../http/screens/forms/dialog.js";
import { button, h, sleep } from "../../http/screens/dom.js";
import { checkbox, field, group, row, secret } from "../../http/screens/forms/fields.js";
import { site } from "../../http/screens/page.js";

/** @typedef {import("../../http/screens/api.js").Api} Api */
/** @typedef {import("../../http/screens/forms/forms.js").Values} Values */
/** @typedef {ReturnType<typeof readSecondLogin> | number} Second Their login, or the id of their approval. */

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

/** @param {string} [legend] */
export function secondPersonFields(legend = "A second member of staff types this") {
  const login = h("fieldset", { class: "bare" }, secondLoginFields(true));
  const elsewhere = checkbox("They are not here: ask them at another screen", "elsewhere", {
    onchange: () => (login.hidden = login.disabled = !login.disabled),
  });
  return group(legend, login, elsewhere);
}

/**
 * Send an act with the second person whom its form gives. If they are elsewhere, wait for their approval.
 * @template Answer
 * @param {Api} api @param {Values} value @param {(second: Second) => Promise<Answer>} send
 */
export function withSecond(api, value, send) {
  return send(readSecondLogin(value)).catch(async (error) => {
    if (!(error instanceof Refusal && error.ask && value("elsewhere"))) throw error;
    return send(await approval(api, error.ask));
  });
}

/** For an act that only sometimes takes a second person. Their fields appear once the server has asked for one. */
export function secondIfNeeded() {
  const element = h("fieldset", { class: "bare", hidden: true, disabled: true }, secondPersonFields());
  /** @type {typeof withSecond} */
  const send = (api, value, act) =>
    withSecond(api, value, act).catch((error) => {
      if (error instanceof Refusal && error.ask) element.hidden = element.disabled = false;
      throw error;
    });
  return { element, send };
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
    const advice = h("p", {}, `Ask them to approve request ${id} at `, h("code", {}, `${site.origin}/approvals`));
    return [advice, h("div", { class: "buttons" }, button("Stop waiting", close))];
  });
  waiting = false;
  if (state === "approved") return id;
  // The withdrawal is refused if they have just decided, and an approval that is never used runs out by itself.
  if (state === "waiting") await api.send("PUT", `/approvals/${id}/decision`, { approved: false }).catch(() => {});
  const sentence = state === "declined" ? "The second person declined." : "Nobody has approved it.";
  throw new Refusal(403, "not-approved", sentence);
}
