import { GAMES } from "../../../games/terminal.js";
import { modal } from "../../../http/screens/forms/dialog.js";
import { button, h } from "../../../http/screens/dom.js";

const WARNING_SECONDS = 30;

/**
 * Warn, and then sign out, when nobody is at the terminal. The server keeps its own count, and has the last word.
 * @param {number} idleSeconds
 * @param {() => unknown} stillHere Tells the server of activity that was not play.
 * @param {() => unknown} gone
 * @param {AbortSignal} signal
 * @returns {() => void} Call it for play that goes on without a touch.
 */
export function watchIdle(idleSeconds, stillHere, gone, signal) {
  const warnAfter = idleSeconds - Math.min(WARNING_SECONDS, idleSeconds / 2);
  const countdown = h("p", { class: "figure" });
  let active = performance.now();
  let [told, touchedAt] = [active, active];
  /** @type {(() => void) | undefined} */
  let closeWarning;

  function touched() {
    active = touchedAt = performance.now();
  }

  function warn() {
    const note = h(
      "p",
      {},
      [
        "To protect your balance, this terminal will sign you out.",
        ...Object.values(GAMES).map((game) => game.whenIdle),
      ].join(" "),
    );
    return modal("Are you still there?", (close) => {
      closeWarning = close;
      return [note, countdown, button("I am still here", close, { class: "primary large" })];
    }).then(() => {
      closeWarning = undefined;
      touched();
    });
  }

  const timer = setInterval(() => {
    const now = performance.now();
    const idle = (now - active) / 1000;
    // A hall of players who are only waiting for their game tells the server as seldom as is safe.
    if (active > told && now - told > (idleSeconds * 1000) / (touchedAt > told ? 10 : 3)) {
      told = now;
      stillHere();
    }
    countdown.textContent = `${Math.max(0, Math.ceil(idleSeconds - idle))} s`;
    if (idle >= idleSeconds) gone();
    else if (idle >= warnAfter && !closeWarning) warn();
  }, 250);

  for (const kind of ["pointerdown", "keydown"]) addEventListener(kind, touched, { signal, capture: true });
  signal.addEventListener("abort", () => clearInterval(timer));
  return () => {
    active = performance.now();
    closeWarning?.();
  };
}
