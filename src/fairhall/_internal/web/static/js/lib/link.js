// Says so when the server is lost, above whatever else is on the screen.

import { byId } from "./dom.js";

/** @type {Set<unknown>} */
const broken = new Set();

/**
 * @param {unknown} who A request or a socket. The notice stays while any of them is failing.
 * @param {boolean} working
 */
export function reportLink(who, working) {
  if (working) broken.delete(who);
  else broken.add(who);
  const notice = byId("offline");
  notice.hidePopover();
  notice.textContent = broken.size ? "The server is not answering. Nothing is lost. Reconnecting…" : "";
  if (broken.size) notice.showPopover();
}
