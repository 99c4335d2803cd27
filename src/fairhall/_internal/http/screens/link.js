// Says so when the server is lost, above whatever else is on the screen.

import { byId } from "./dom.js";

const USUAL = "The server is not answering. Nothing is lost. Reconnecting…";

/** @type {Set<unknown>} */
const broken = new Set();
/** @type {(() => string | null)[]} */
const warnings = [];

/** For a screen on which something can be lost meanwhile. @param {() => string | null} warning Null when nothing can. */
export function warnWhenCutOff(warning) {
  warnings.push(warning);
}

/**
 * @param {unknown} who A request or a socket. The notice stays while any of them is failing.
 * @param {boolean} working
 */
export function reportLink(who, working) {
  if (working) broken.delete(who);
  else broken.add(who);
  const notice = byId("offline");
  // Shown afresh, it lies above any dialog that has opened since.
  if (notice.textContent) notice.hidePopover();
  const warning = warnings.map((one) => one()).find(Boolean);
  notice.textContent = broken.size ? (warning ?? USUAL) : "";
  notice.classList.toggle("urgent", Boolean(warning));
  if (broken.size) notice.showPopover();
}
