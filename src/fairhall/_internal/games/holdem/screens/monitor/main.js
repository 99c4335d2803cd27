import { keepAwake } from "../../../../http/screens/awake.js";
import { comfortToggles, silenceNotice } from "../../../../http/screens/comfort.js";
import { bar, byId, fill, h } from "../../../../http/screens/dom.js";
import { hasSimulatedPlayers } from "../../../../http/screens/page.js";
import { LiveBoard, meters } from "../board.js";
import { foot } from "../help.js";
import { drawSummary } from "../result.js";
import { pokerTable } from "../table.js";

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
