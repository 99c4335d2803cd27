import { ballName } from "../../../accounts/screens/terminal/bingo.js";
import { keepAwake } from "../../../http/screens/awake.js";
import { comfortToggles, silenceNotice, sound } from "../../../http/screens/comfort.js";
import { followAsDevice, paired } from "../../../venues/screens/device.js";
import { bar, byId, fill, h } from "../../../http/screens/dom.js";
import { hasSimulatedPlayers, helpLine, minimumAge } from "../../../http/screens/page.js";
import { say } from "../voice.js";
import { Evening } from "../evening.js";
import { ballAndCount, comingList, gameName, numberBoard, pause, turnout } from "../parts.js";
import { GAMES as MANIFESTS } from "../../../games/manifests.js";

/** @typedef {import("../types.js").Game} Game */

const { api, device } = await paired("hall-display", "Hall display");
const live = await Evening.open(api, (heard) => followAsDevice(api, heard));
const [now, board, prizes, news, next, about] = [
  h("div", { class: "now" }),
  h("div"),
  h("div"),
  h("div", { class: "news", role: "status" }),
  h("h2"),
  h("p", { class: "muted" }),
];
const [title, later] = [h("span"), h("div")];
let [drawnCall, drawnWin] = ["", ""];

/** @param {Game} game */
function drawNews(game) {
  const win = live.hooksOf(game).latestWin(game);
  const halt =
    game.state === "void"
      ? `Game ${game.number} is void. Every card has been refunded.`
      : game.state === "playing"
        ? pause(game)
        : "";
  const moment = JSON.stringify([game.id, halt, win?.name]);
  if (moment === drawnWin) return;
  if (win && !halt && drawnWin) sound("win");
  drawnWin = moment;
  if (halt || !win) return void fill(news, halt && h("p", { class: "figure" }, halt));
  fill(news, win.draw());
}

live.changed = () => {
  const { playing, selling, last } = live.hall;
  const game = playing ?? last;
  const { layout, logo } = live.hooksOf(game ?? selling);
  const call = `${game?.id} ${game?.balls.length}`;
  if (call !== drawnCall) {
    const ball = playing?.balls.at(-1);
    if (ball && drawnCall) say(ballName(layout, ball).replace(" ", ", "));
    drawnCall = call;
    fill(now, game && ballAndCount(layout, game));
    fill(board, numberBoard(layout, game?.balls ?? []));
  }
  if (game) drawNews(game);
  else fill(news, logo());
  const priced = playing ?? selling ?? last;
  fill(prizes, priced && live.hooksOf(priced).prizeList(priced));
  title.textContent = MANIFESTS[live.nameOf(priced)]?.title ?? "";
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
  bar(title, note, silenceNotice(), comfortToggles()),
  main,
  h("footer", { class: "foot" }, h("span", {}, `${minimumAge}+`), h("span", {}, helpLine)),
);
keepAwake();
live.changed();
setInterval(() => (next.textContent = live.nextGame), 250);
