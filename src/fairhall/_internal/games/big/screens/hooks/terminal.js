// Which of BIG Bingo's screens a terminal shows. The server's view decides, so a reload or another seat finds the same game.

import { dismissAll } from "../../../../http/screens/dialog.js";
import { button, h } from "../../../../http/screens/dom.js";
import { money } from "../../../../http/screens/format.js";
import { warnWhenCutOff } from "../../../../http/screens/link.js";
import { Pending } from "../../../../http/screens/pending.js";
import { buyScreen } from "../buy.js";
import { showEnding, showHelp, showRecall } from "../dialogs.js";
import { LiveHall } from "../hall.js";
import { logo } from "../parts.js";
import { playScreen } from "../play.js";

/** @typedef {import("../../../../accounts/screens/terminal/seat.js").Seat} Seat */

const UNSEEN = "player unseen big game";
const CUT_OFF = "This terminal is cut off, and may be missing calls. The game goes on: tell the caller now.";

warnWhenCutOff(() => sessionStorage.getItem(UNSEEN) && CUT_OFF);

/**
 * Every terminal says that it hears the game, whether or not anyone is playing at it. If only players did,
 * they could have a losing game voided by walking away together.
 * @param {import("../../../../http/screens/api.js").Api} terminal
 * @param {string} kind
 * @returns {boolean} Whether the event was BIG's.
 */
function reportHeard(terminal, kind) {
  const answer = () => terminal.send("PUT", "/big/heard");
  // A node that got its first answers at once would be late in sending the call to the rest. A hidden page's timers
  // may run a second late, which is a whole call at the fastest pace.
  if (kind === "big-call" && !document.hidden) setTimeout(answer, 100 + 200 * Math.random());
  else if (["ready", "big-start", "big-call", "big-outage", "big-restart", "big-resume"].includes(kind)) answer();
  return kind.startsWith("big-");
}

/** @param {Seat} seat */
async function tile(seat) {
  /** @type {import("../types.js").Hall} */
  const { closed_because: closed, playing, selling } = await seat.api.get("/big");
  const holding = playing?.cards.length || selling?.cards.length;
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
  return { content, unfinished: Boolean(holding) };
}

/** @param {Seat} seat */
async function enter(seat) {
  const pending = new Pending(seat.api, "big");
  if (await pending.recover()) pending.finish(false);
  const live = await LiveHall.open(seat.api);
  /** @type {ReturnType<typeof buyScreen>} */
  let screen;
  let showing = -1;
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
      seat.news.addEventListener("live", (event) => live.hear(/** @type {CustomEvent} */ (event).detail), { signal });
      seat.news.addEventListener("offer", () => live.read(), { signal });
      if (!mine) live.poll(() => true, signal);
      const timer = setInterval(() => {
        screen.tick();
        // Holding cards is not idleness, however long the caller takes: nobody else would mark them.
        if (live.hall.playing?.cards.length || live.hall.selling?.cards.length) seat.active();
      }, 250);
      signal.addEventListener("abort", () => clearInterval(timer));
    }
    screen.draw();
    if (last?.cards.length && sessionStorage.getItem(UNSEEN) === String(last.id) && !mine) {
      sessionStorage.removeItem(UNSEEN);
      showEnding(last);
    }
    const held = mine ?? (live.hall.selling?.cards.length ? live.hall.selling : null);
    if (held) sessionStorage.setItem(UNSEEN, String(held.id));
    else sessionStorage.removeItem(UNSEEN);
    if (!held && seat.excludedUntil) seat.menu();
  };

  seat.setTools(
    button("Menu", seat.menu, { class: "quiet" }),
    button("Rules and odds", () => showHelp(live.hall.selling ?? live.hall.playing ?? live.hall.last), {
      class: "quiet",
    }),
    button("Last games", () => showRecall(seat.api), { class: "quiet" }),
  );
  live.changed();
  live.read(); // A call may have come before the screen was listening.
}

/** @param {Seat} seat @param {string} kind */
async function needsPlayer(seat, kind) {
  return ["ready", "big-start"].includes(kind) && (await seat.api.get("/big")).playing?.cards.length > 0;
}

/** A Jackpot that is too large to credit stays in view until it is paid. @param {Seat} seat @param {string} kind */
async function notices(seat, kind) {
  if (!["ready", "big-finished", "account-changed"].includes(kind)) return null;
  /** @type {import("../types.js").Jackpot[]} */
  const won = (await seat.api.get("/big/jackpots")).items;
  return won
    .filter(({ state }) => ["won", "registered"].includes(state))
    .map(({ state, prize_cents: cents, game_number: game, serial, sentence }) =>
      h(
        "p",
        { class: "note" },
        h("strong", {}, `You won a ${money(cents)} Jackpot in game ${game}, on card ${serial}. `),
        state === "won" ? "Take your slip and your ID to the cashier." : sentence,
      ),
    );
}

/** @type {import("../../../../accounts/screens/terminal/seat.js").Game} */
const game = {
  name: "big",
  tile,
  enter,
  whenIdle: "BIG Bingo does not wait.",
  hear: reportHeard,
  movesNoMoney: ["big-call"],
  needsPlayer,
  notices,
};
export default game;
