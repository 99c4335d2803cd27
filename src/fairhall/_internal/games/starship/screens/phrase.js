// A phrase of the player's own, mixed into the terminal's random bytes.
//
// The bytes and the cards are shown before the phrase is typed. Otherwise a terminal could choose them to suit it.

import { Refusal, randomHex } from "../../../http/screens/api.js";
import { modal } from "../../../http/screens/forms/dialog.js";
import { button, fill, h } from "../../../http/screens/dom.js";
import { field } from "../../../http/screens/forms/fields.js";
import { form } from "../../../http/screens/forms/forms.js";
import { keypad } from "../../../http/screens/forms/keypad.js";
import { proofLink, qrCodes } from "../../../http/screens/paper/proof.js";
import { MOST_PHRASE, tidyPhrase, withPhrase } from "../../../rounds/screens/verify/checks/phrase.js";

/** @typedef {import("./types.js").Game} Game */
/** @typedef {{random?: string, phrase?: string, entropy?: string}} Kept */

const NO_HASH = "This terminal is not on HTTPS, so it cannot add a phrase.";

/** @param {Game} game */
const serialsOf = (game) =>
  game.cards
    .map(({ serial }) => serial)
    .toSorted((a, b) => a - b)
    .join(".");

/** It lasts through a reload. It goes when the cards or their price change, or the player signs out. @param {Game} game */
const place = (game) => `player phrase ${game.commitment} ${game.price_cents} ${serialsOf(game)}`;

/** @param {Game} game @returns {Kept} */
const kept = (game) => JSON.parse(sessionStorage.getItem(place(game)) ?? "{}");

/** @param {Game} game @param {Kept} changes */
function keep(game, changes) {
  sessionStorage.setItem(place(game), JSON.stringify({ ...kept(game), ...changes }));
}

/** @param {Game} game */
export const hasPhrase = (game) => Boolean(kept(game).phrase);

/** What Start sends. @param {Game} game */
export const entropyOf = (game) => kept(game).entropy ?? kept(game).random ?? randomHex(32);

/** What a link needs for its page to ask for the phrase. @param {Game} game @returns {Record<string, string>} */
export function inLink(game) {
  const { random, phrase } = kept(game);
  return random && phrase ? { random } : {};
}

/** @param {import("../../../http/screens/api.js").Api} api @param {Game} game */
export function askPhrase(api, game) {
  const random = kept(game).random ?? randomHex(32);
  keep(game, { random });
  const about = h(
    "p",
    {},
    "Choose your cards first. Then scan this code, and keep its link. At home it shows that the balls came from your phrase, so nobody here could have chosen them.",
  );
  const proof = h("div", { class: "proof" }, about);
  qrCodes(api, [proofLink({ round: game.id, commitment: game.commitment, serials: serialsOf(game), random })]).then(
    ([code]) => fill(proof, code?.(), about),
    () => fill(proof, "The code could not be made. Close this and try again."),
  );
  const hint = "Something new, that you will remember and nobody could guess. Never your PIN.";
  const typing = field("Your phrase", "phrase", {
    hint,
    maxlength: MOST_PHRASE,
    value: kept(game).phrase,
    pattern: ".*\\S.*",
  });
  return modal(
    `Add a phrase to game ${game.id}`,
    (close) => {
      /** @param {import("../../../http/screens/forms/forms.js").Values} value */
      async function add(value) {
        if (!crypto.subtle) throw new Refusal(422, "unable", NO_HASH);
        const phrase = tidyPhrase(value("phrase"));
        if (phrase.length > MOST_PHRASE) throw new Refusal(422, "malformed", `Use at most ${MOST_PHRASE} characters.`);
        keep(game, { phrase, entropy: await withPhrase(random, phrase) });
        close();
      }
      const element = form([typing], "Add the phrase", add, button("Cancel", close, { class: "quiet" }));
      return [h("div", { class: "phrase" }, h("div", { class: "stack" }, proof, element), keypad(element, true))];
    },
    { style: "full" },
  );
}
