// Play a game from wherever it stands to its end. One loop sends every request, so they cannot cross.

import { fanfare } from "../../../accounts/screens/terminal/fanfare.js";
import { preference, sound } from "../../../http/screens/comfort.js";
import { h, sleep } from "../../../http/screens/dom.js";
import { money, plural } from "../../../http/screens/format.js";
import { board } from "./board.js";

/** @typedef {import("./types.js").Game} Game */

const BALL_MS = 1100;
const FAST_BALL_MS = 200;

/**
 * @param {import("../../../accounts/screens/terminal/seat.js").Seat} seat
 * @param {Game} game
 * @param {number[][]} placements
 * @param {() => unknown} offerChanged
 * @returns {Promise<boolean>} Whether the player saw it to its end.
 */
export async function playGame(seat, game, placements, offerChanged) {
  /** @type {Set<number | null>} */
  const touched = new Set();
  // A win on the newest ball may not have been seen before a reload, so it is shown again.
  const cheered = new Set(
    game.cards.filter((card) => (card.won_on_call ?? Infinity) < game.balls.length).map((card) => card.serial),
  );
  let wake = () => {};

  /** @param {number | null} serial */
  function lock(serial) {
    if (!game.cards.some((card) => card.flashing && (serial === null || card.serial === serial))) return;
    sound("touch");
    touched.add(serial);
    wake();
  }

  const { element, draw } = board(game, placements, { lock, wake: () => wake(), quit: seat.menu });
  element.classList.add("instant");
  draw(game);
  const signal = seat.show(element);
  seat.news.addEventListener("offer", offerChanged, { signal });

  /** @param {string} step @param {object} body @param {string} [key] */
  async function send(step, body, key) {
    if (signal.aborted) return;
    /** @type {import("./types.js").Turn} */
    const turn = await seat.api.post(`/starship/games/${game.id}/${step}`, body, key);
    game = turn.game;
    seat.setBalance(turn.balance_cents);
    seat.active();
    draw(game);
  }

  /** Nothing moves on behind the help or the recall. @param {number} share Of the time between balls. */
  async function pause(share) {
    await sleep(share * (preference("Fast play", false) ? FAST_BALL_MS : BALL_MS));
    while (document.querySelector("dialog[open]") && !signal.aborted) await sleep(100);
  }

  async function lockIn() {
    while (!touched.size && !preference("Auto-daub", false))
      await new Promise((resolve) => (wake = () => resolve(null)));
    if (!touched.size) await pause(0.6);
    const serials = !touched.size || touched.has(null) ? null : [...touched];
    touched.clear();
    await send("marks", { call: game.balls.length, serials });
  }

  async function callNext() {
    await pause(1);
    const call = game.balls.length + 1;
    await send("calls", { call }, `call-${game.id}-${call}`);
    touched.clear();
    if (!signal.aborted) sound(game.cards.some((card) => card.flashing) ? "match" : "ball");
  }

  async function cheer() {
    const winners = game.cards.filter((card) => card.won_on_call && !card.flashing && !cheered.has(card.serial));
    if (!winners.length || signal.aborted) return;
    for (const card of winners) cheered.add(card.serial);
    sound("win");
    await fanfare(
      "BINGO!",
      h("p", {}, `${game.title} on ${plural(winners.length, "card")}, in ${game.balls.length} balls`),
      "Touch Here",
    );
    const prize = winners.reduce((sum, card) => sum + card.prize_cents, 0);
    await fanfare("You Win", h("p", { class: "figure" }, money(prize)), "Touch to Continue");
  }

  await cheer();
  while (game.state === "playing" && !signal.aborted) {
    await (game.cards.some((card) => card.flashing) ? lockIn() : callNext());
    await cheer();
  }
  if (game.cards.some((card) => !card.won_on_call)) {
    await pause(0.6);
    if (signal.aborted) return false;
    sound("end");
    await fanfare(
      "GAME OVER",
      h("p", {}, `You staked ${money(game.stake_cents)} and won ${money(game.won_cents)}.`),
      "TOUCH TO CONTINUE",
      "plain",
    );
  }
  return !signal.aborted;
}
