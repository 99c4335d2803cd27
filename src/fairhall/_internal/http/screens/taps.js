// A control that has just appeared, moved or changed its words takes no tap. Otherwise the second half of a double tap,
// or a finger that was already on its way, would press something that its owner has not seen.

const SETTLING_MS = 500;
const MOVED_PIXELS = 8;
const CONTROLS = "button, a[href], summary, .pick, .check, dialog.fanfare";
/** Keys and marks cost nothing, and a lost one could cost a PIN or a bingo. */
const EXEMPT = ".instant";

/** @typedef {{left: number, top: number, words: string}} Look */

/** @type {Map<HTMLElement, Look>} */
let seen = new Map();
/** @type {WeakMap<HTMLElement, number>} */
const timers = new WeakMap();

/** Offsets leave out scrolling, which is the user's own doing. @param {HTMLElement} control @returns {Look} */
function look(control) {
  let [left, top] = [0, 0];
  for (let part = /** @type {Element | null} */ (control); part instanceof HTMLElement; part = part.offsetParent)
    [left, top] = [left + part.offsetLeft, top + part.offsetTop];
  return { left, top, words: `${control.matches(":disabled")} ${control.textContent}` };
}

/** @param {Look | undefined} before @param {Look} now */
function isSame(before, now) {
  return before?.words === now.words && Math.hypot(before.left - now.left, before.top - now.top) < MOVED_PIXELS;
}

/** @param {HTMLElement} control */
function unsettle(control) {
  control.toggleAttribute("data-unsettled", true);
  clearTimeout(timers.get(control));
  timers.set(
    control,
    setTimeout(() => control.removeAttribute("data-unsettled"), SETTLING_MS),
  );
}

/** What lies under a dialog is out of reach, so it appears anew when the dialog closes. */
function survey() {
  const reach = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body;
  const controls = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(CONTROLS)]).filter(
    (control) => reach.contains(control) && control.offsetWidth > 0 && !control.closest(EXEMPT),
  );
  const before = seen;
  seen = new Map(controls.map((control) => [control, look(control)]));
  for (const [control, now] of seen) if (!isSame(before.get(control), now)) unsettle(control);
}

/** For when money has moved and the screen may look just as it did. */
export function unsettleAll() {
  seen.clear();
  survey();
}

new MutationObserver(survey).observe(document.body, {
  subtree: true,
  childList: true,
  characterData: true,
  attributeFilter: ["hidden", "open", "disabled"],
});
survey();

addEventListener(
  "keydown",
  (event) => {
    const { key, target } = event;
    if (["Enter", " "].includes(key) && target instanceof HTMLButtonElement && "unsettled" in target.dataset)
      event.preventDefault();
  },
  true,
);
