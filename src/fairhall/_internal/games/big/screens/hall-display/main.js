import { ballName, nearest } from "../../../../accounts/screens/terminal/bingo.js";
import { keepAwake } from "../../../../http/screens/awake.js";
import { comfortToggles, silenceNotice, sound } from "../../../../http/screens/comfort.js";
import { followAsDevice, paired } from "../../../../venues/screens/device.js";
import { bar, byId, fill, h } from "../../../../http/screens/dom.js";
import { money, plural } from "../../../../http/screens/format.js";
import { hasSimulatedPlayers, helpLine, minimumAge } from "../../../../http/screens/page.js";
import { LiveHall } from "../hall.js";
import {
  LAYOUT,
  ballAndCount,
  comingList,
  gameName,
  logo,
  numberBoard,
  pause,
  prizeList,
  prizeName,
  stillCard,
  turnout,
} from "../parts.js";
import { say } from "../voice.js";

/** @typedef {import("../types.js").Game} Game */

const { api, device } = await paired("hall-display", "Hall display");
const live = await LiveHall.open(api, (heard) => followAsDevice(api, heard));
const [now, board, prizes, news, next, about] = [
  h("div", { class: "now" }),
  h("div"),
  h("div"),
  h("div", { class: "news", role: "status" }),
  h("h2"),
  h("p", { class: "muted" }),
];
const later = h("div");
let [drawnCall, drawnWin] = ["", ""];

/** The latest win, and of those on one call the largest. @param {Game} game */
function latestWin(game) {
  const wins = game.prizes.flatMap((prize) => prize.winners.slice(0, 1).map((winner) => ({ prize, winner })));
  return wins.toSorted((a, b) => b.winner.call - a.winner.call || b.winner.prize_cents - a.winner.prize_cents)[0];
}

/** @param {Game} game */
function drawNews(game) {
  const win = latestWin(game);
  const halt =
    game.state === "void"
      ? `Game ${game.number} is void. Every card has been refunded.`
      : game.state === "playing"
        ? pause(game)
        : "";
  const moment = JSON.stringify([game.id, halt, win?.prize.name, win?.prize.winners.length]);
  if (moment === drawnWin) return;
  if (win && !halt && drawnWin) sound("win");
  drawnWin = moment;
  if (halt || !win) return void fill(news, halt && h("p", { class: "figure" }, halt));
  const { prize, winner } = win;
  const marked = game.balls.slice(0, winner.call);
  const card = stillCard(winner.numbers, {
    caption: `Card ${winner.serial}`,
    style: "won",
    marked,
    aim: nearest(prize.pattern.placements, winner.numbers, marked).squares,
  });
  const sharing = prize.winners.filter((other) => other.level === winner.level).length;
  const shared = sharing > 1 ? ` to each of ${plural(sharing, "card")}` : "";
  fill(
    news,
    card,
    h(
      "div",
      {},
      h("p", { class: "shout" }, winner.level ? "JACKPOT!" : "BINGO!"),
      h("p", { class: "figure" }, `${prizeName(prize)}: ${money(winner.prize_cents)}${shared}`),
      h("p", { class: "muted" }, `Game ${game.number}, call ${winner.call}`),
    ),
  );
}

live.changed = () => {
  const { playing, selling, last } = live.hall;
  const game = playing ?? last;
  const call = `${game?.id} ${game?.balls.length}`;
  if (call !== drawnCall) {
    const ball = playing?.balls.at(-1);
    if (ball && drawnCall) say(ballName(LAYOUT, ball).replace(" ", ", "));
    drawnCall = call;
    fill(now, game && ballAndCount(game));
    fill(board, numberBoard(game?.balls ?? []));
  }
  if (game) drawNews(game);
  else fill(news, logo());
  const priced = playing ?? selling ?? last;
  fill(prizes, priced && prizeList(priced));
  about.textContent = priced ? `${gameName(priced)}: ${turnout(priced)}` : "";
  fill(later, comingList(live.coming, 4));
};

const main = h(
  "main",
  { class: "hall-wall" },
  board,
  h("div", { class: "lower" }, now, news, h("div", { class: "stack" }, about, prizes)),
  h("div", { class: "up-next" }, next, later),
);
const note = hasSimulatedPlayers ? `${device.venue.name} · This demo has simulated players` : device.venue.name;
fill(
  byId("screen"),
  bar("BIG Bingo", note, silenceNotice(), comfortToggles()),
  main,
  h("footer", { class: "foot" }, h("span", {}, `${minimumAge}+`), h("span", {}, helpLine)),
);
keepAwake();
live.changed();
setInterval(() => (next.textContent = live.nextGame), 250);
