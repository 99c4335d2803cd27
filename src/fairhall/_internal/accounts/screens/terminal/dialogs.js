// The recall and the rules, which every game at a terminal has.

import { tell } from "../../../http/screens/forms/dialog.js";
import { button, fill, h } from "../../../http/screens/dom.js";
import { helpLine } from "../../../http/screens/page.js";
import { proofLink, qrCodes } from "../../../http/screens/paper/proof.js";

/** @typedef {import("../../../http/screens/dom.js").Child} Child */

/**
 * @template {{id: number, commitment: string}} Game
 * @param {import("../../../http/screens/api.js").Api} api
 * @param {Game[]} games
 * @param {(game: Game) => Child} label
 * @param {(game: Game) => Child[]} details
 * @param {(game: Game) => Record<string, string>} [inLink] Whatever else the page that checks it should be told.
 */
export function recallDialog(api, games, label, details, inLink) {
  if (!games[0]) return tell("Your last games", [h("p", { class: "empty" }, "You have not finished a game yet.")]);
  const shown = h("div", { class: "stack" });
  const tabs = games.map((game) => button(label(game), () => show(game)));

  /** @param {Game} game */
  function show(game) {
    tabs.forEach((tab, place) => (tab.ariaPressed = String(games[place] === game)));
    const proof = h("div", { class: "proof" });
    fill(shown, ...details(game), proof);
    const about = h(
      "p",
      { class: "seal" },
      `Scan to check round ${game.id} on your own phone. Its seed had this hash before play: `,
      h("code", {}, game.commitment),
    );
    fill(proof, about);
    qrCodes(api, [proofLink({ round: game.id, commitment: game.commitment, ...inLink?.(game) })]).then(([code]) =>
      fill(proof, code?.(), about),
    );
  }

  show(games[0]);
  return tell(
    "Your last games",
    [h("div", { class: "recall" }, h("div", { class: "stack games" }, tabs), shown)],
    "full",
  );
}

/** @param {string[]} steps @param {string} oddsTitle @param {...Child} odds */
export function rulesDialog(steps, oddsTitle, ...odds) {
  const how = h(
    "div",
    { class: "stack" },
    h("h3", {}, "How to play"),
    h(
      "ol",
      {},
      steps.map((step) => h("li", {}, step)),
    ),
    h("p", { class: "note" }, helpLine),
  );
  return tell(
    "Rules and odds",
    [h("div", { class: "help" }, how, h("div", { class: "stack" }, h("h3", {}, oddsTitle), ...odds))],
    "full",
  );
}
