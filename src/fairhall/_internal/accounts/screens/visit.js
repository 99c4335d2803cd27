// Time played and the net result, always in view, and a reminder of both.

import { button, fill, h } from "../../http/screens/dom.js";
import { money, plural } from "../../http/screens/format.js";

const TICK_MS = 5000;
const REMINDED = "player reminded";

/** @typedef {{seconds_played: number, net_cents: number, reminder_minutes: number}} Visit */

/** @param {import("../../http/screens/types.js").Player} player */
export function heldNotice({ held_cents: held }) {
  return (
    held > 0 &&
    h("p", { class: "note" }, `${money(held)} of your balance is held while the counter corrects a mistake.`)
  );
}

/**
 * The reminder stays until it is answered, but is no dialog: one of those could cost a player a bingo.
 * @param {Visit} first
 * @param {() => unknown} leave
 * @param {AbortSignal} [until]
 */
export function visitMeter(first, leave, until = undefined) {
  const meter = h("p", { class: "visit" });
  const reminder = h("div", { class: "reminder", role: "alert" });
  let [visit, readAt] = [first, Date.now()];

  function draw() {
    const minutes = Math.floor((visit.seconds_played + (Date.now() - readAt) / 1000) / 60);
    const net = visit.net_cents ? `${visit.net_cents > 0 ? "Up" : "Down"} ${money(Math.abs(visit.net_cents))}` : "Even";
    fill(
      meter,
      "Time played ",
      h("strong", {}, `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}`),
      " · This visit ",
      h("strong", {}, net),
    );
    const reminded = Number(sessionStorage.getItem(REMINDED));
    if (minutes < reminded) sessionStorage.removeItem(REMINDED); // It was another visit's.
    if (minutes - reminded < visit.reminder_minutes) return;
    sessionStorage.setItem(REMINDED, String(minutes));
    const words = `You have played for ${plural(minutes, "minute")}, and are ${net.toLowerCase()}.`;
    fill(
      reminder,
      h("strong", {}, words),
      button("Stop now", () => fill(reminder) && leave()),
      button("Carry on", () => fill(reminder)),
    );
  }

  const timer = setInterval(draw, TICK_MS);
  until?.addEventListener("abort", () => clearInterval(timer));
  draw();
  return {
    meter,
    reminder,
    /** @param {Visit} latest */
    show(latest) {
      [visit, readAt] = [latest, Date.now()];
      draw();
    },
  };
}
