import { showPaid } from "../claims/screens/claims.js";
import { showProposed } from "../changes/screens/proposals.js";
import { showCount } from "../books/screens/tills.js";

/**
 * After a reload, show the answer that was on its way, as it would have been shown.
 * @param {import("../../http/screens/pending.js").Pending} pending @param {{path: string, answer: any}} recovered
 */
export function showRecovered(pending, { path, answer }) {
  if (/^\/claims\/\d+\/payment$/.test(path)) return showPaid(answer, pending);
  if (/^\/tills\/\d+\/count$/.test(path)) return showCount(pending, answer);
  if (path.includes("/changes")) return showProposed(pending, answer);
  return pending.acknowledge();
}
