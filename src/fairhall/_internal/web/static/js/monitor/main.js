import { LiveBoard, meters } from "../holdem/board.js";
import { foot } from "../holdem/help.js";
import { drawSummary } from "../holdem/result.js";
import { pokerTable } from "../holdem/table.js";
import { keepAwake } from "../lib/awake.js";
import { comfortToggles, silenceNotice } from "../lib/comfort.js";
import { bar, byId, fill, h } from "../lib/dom.js";
import { hasSimulatedPlayers } from "../lib/page.js";

const RECENT = 4;

keepAwake();
const live = await LiveBoard.open();
const recent = h("ol", { class: "past-draws" });
live.keep("change", recent, () => fill(recent, live.board.recent.slice(0, RECENT).map(drawSummary)));

const side = h("div", { class: "side" }, meters(live), h("h2", { class: "label" }, "Recent draws"), recent);
const note = hasSimulatedPlayers
  ? "Some of this demo's tickets are bought by simulated players"
  : "Beat the table to share the pool";
fill(
  byId("screen"),
  bar("Pacific Hold'em Poker", note, silenceNotice(), comfortToggles()),
  h("main", { class: "wall" }, pokerTable(live), side),
  foot(),
);
