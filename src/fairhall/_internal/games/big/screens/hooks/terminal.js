// Which of BIG Bingo's screens a terminal shows. The server's view decides, so a reload or another seat finds the same game.

import { dismissAll } from "../../../../http/screens/forms/dialog.js";
import { button, h } from "../../../../http/screens/dom.js";
import { money } from "../../../../http/screens/format.js";
import { warnWhenCutOff } from "../../../../http/screens/link.js";
import { Pending } from "../../../../http/screens/pending.js";
import { buyScreen } from "../buy.js";
import { showEnding, showHelp, showRecall } from "../dialogs.js";
import { LiveHall } from "../../../../hall/screens/live.js";
import { delayNote, delayedCents, logo } from "../parts.js";
import { playScreen } from "../play.js";
import { answerCall } from "../../../../hall/screens/answering.js";

/** @typedef {import("../../../../accounts/screens/terminal/seat.js").Seat} Seat */

const UNSEEN = "player unseen big game";
const CUT_OFF = "This terminal is cut off, and may be missing calls. The game goes on: tell the caller now.";

warnWhenCutOff(() => sessionStorage.getItem(UNSEEN) && CUT_OFF);

/** A seat follows its hall's games on every screen, so that it knows when its own has started. @type {WeakMap<Seat, Promise<import("../types.js").LiveHall>>} */
const halls = new WeakMap();
/** The game that each seat was last called over to. @type {WeakMap<Seat, number>} */
const calledTo = new WeakMap();

/** @param {Seat} seat @returns {Promise<import("../types.js").LiveHall>} */
function hallOf(seat) {
  const live =
    halls.get(seat) ??
    LiveHall.open(seat.api, "big", (heard) =>
      seat.news.addEventListener("live", (event) => heard(/** @type {CustomEvent} */ (event).detail)),
    );
  halls.set(seat, live);
  return live;
}

/** Once a read that an event has just set off is answered. @param {Seat} seat */
async function freshHall(seat) {
  const live = await hallOf(seat);
  await live.reading;
  return live;
}

/** @param {Seat} seat */
async function tile(seat) {
  const live = await freshHall(seat);
  const [closed, holding] = [live.hall.closed_because, live.holdsCards];
  const content = [
    logo(),
    h("strong", {}, "BIG", h("br"), "Bingo"),
    h("span", {}, holding ? "You have cards in a game." : (closed ?? "One game for the whole hall, with Jackpots.")),
    h(
      "span",
      { class: closed && !holding ? "tag off" : "button primary large" },
      holding ? "Resume" : closed ? "Closed" : "Play",
    ),
  ];
  return { content, unfinished: holding };
}

/** @param {Seat} seat */
async function enter(seat) {
  const pending = new Pending(seat.api, "big");
  const live = await hallOf(seat);
  if (await pending.recover()) {
    pending.finish(false);
    await live.read();
  }
  /** @type {ReturnType<typeof buyScreen>} */
  let screen;
  let showing = -1;
  let delayed = delayedCents(live.hall.last);
  let signal = new AbortController().signal;

  live.changed = () => {
    if (signal.aborted) return;
    const { playing, last } = live.hall;
    const mine = playing?.cards.length ? playing : null;
    if ((mine?.id ?? 0) !== showing) {
      showing = mine?.id ?? 0;
      if (mine) dismissAll(); // Nothing may stand between a player and the first call.
      screen = mine ? playScreen(seat, live, mine) : buyScreen(seat, live, pending);
      signal = seat.show(screen.element);
      seat.news.addEventListener("offer", () => live.changed(), { signal }); // The player may have been excluded.
      const timer = setInterval(() => {
        screen.tick();
        // Holding cards is not idleness, however long the caller takes: nobody else would mark them.
        if (live.holdsCards) seat.active();
      }, 250);
      signal.addEventListener("abort", () => clearInterval(timer));
    }
    screen.draw();
    if (last?.cards.length && sessionStorage.getItem(UNSEEN) === String(last.id) && !mine) {
      sessionStorage.removeItem(UNSEEN);
      showEnding(last);
    } else if (last && !mine && delayedCents(last) > delayed) {
      dismissAll(); // The player may still be reading that they did not win.
      showEnding(last);
    }
    delayed = delayedCents(last);
    const held = mine ?? (live.hall.selling?.cards.length ? live.hall.selling : null);
    if (held) sessionStorage.setItem(UNSEEN, String(held.id));
    else sessionStorage.removeItem(UNSEEN);
    if (!live.holdsCards && seat.excludedUntil) seat.menu();
  };

  seat.setTools(
    button("Menu", seat.menu, { class: "quiet" }),
    button("Rules and odds", () => showHelp(live.hall.selling ?? live.hall.playing ?? live.hall.last), {
      class: "quiet",
    }),
    button("Last games", () => showRecall(seat.api), { class: "quiet" }),
  );
  live.changed();
}

/** Once for each game, so that a player may still go to the menu. @param {Seat} seat */
async function needsPlayer(seat) {
  const { playing } = (await freshHall(seat)).hall;
  if (!playing?.cards.length || calledTo.get(seat) === playing.id) return false;
  calledTo.set(seat, playing.id);
  return true;
}

/**
 * A Jackpot that is too large to credit stays in view until it is paid. A delayed claim's prize is told here too,
 * because no dialog may cover the player's next game.
 * @param {Seat} seat
 */
async function notices(seat) {
  /** @type {import("../types.js").Jackpot[]} */
  const won = (await seat.api.get("/big/jackpots")).items;
  const { last } = (await freshHall(seat)).hall;
  const jackpots = won
    .filter(({ state }) => ["won", "registered"].includes(state))
    .map(({ state, prize_cents: cents, game_number: game, serial, sentence }) =>
      h(
        "p",
        { class: "note" },
        h("strong", {}, `You won a ${money(cents)} Jackpot in game ${game}, on card ${serial}. `),
        state === "won" ? "Take your slip and your ID to the cashier." : sentence,
      ),
    );
  return [...(last ? delayNote(last) : []), ...jackpots];
}

/** @type {import("../../../../accounts/screens/terminal/seat.js").Game} */
const game = {
  name: "big",
  tile,
  enter,
  whenIdle: "BIG Bingo does not wait.",
  hear: (terminal, kind, seat) => answerCall(terminal, "big", kind, seat && (() => hallOf(seat))),
  needsPlayer,
  notices,
};
export default game;
