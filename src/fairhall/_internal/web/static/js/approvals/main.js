import { tellRefusal } from "../lib/dialog.js";
import { button, byId, deafen, facts, fill, h, oneAtATime, sleep } from "../lib/dom.js";
import { startShift } from "../lib/staff.js";

/** @typedef {{id: number, asked_by: import("../lib/types.js").Staff, request: {act: string, subject: string, reason: string, identity: {name: string, document: string}}}} Waiting */

/** @type {Record<string, string>} */
const ACTS = {
  "replace-slip": "Replace the slip of",
  "reset-pin": "Reset the PIN of",
  "restore-credits": "Restore the lapsed credits of",
  "pay-unprinted": "Pay, without its paper,",
};

const { api, bar } = await startShift("Approvals", [
  "cashier",
  "clerk",
  "payout-officer",
  "supervisor",
  "administrator",
]);
const list = h("main", { class: "office", "aria-live": "polite" });
let shown = "unread";

/** @param {Waiting} waiting */
function panel({ id, asked_by: first, request }) {
  /** @param {boolean} approved */
  const decide = (approved) =>
    oneAtATime(() => api.send("PUT", `/approvals/${id}/decision`, { approved }).catch(tellRefusal).then(draw));
  return h(
    "section",
    { class: "panel stack" },
    h("h2", {}, `${ACTS[request.act]} ${request.subject}`),
    facts([
      ["Request", id],
      ["Asked by", `${first.name}, ${first.venue?.name}`],
      ["Reason", request.reason],
      ["ID shown", `${request.identity.name} (${request.identity.document})`],
    ]),
    h(
      "div",
      { class: "buttons" },
      button("Decline", decide(false)),
      button("Approve", decide(true), { class: "primary" }),
    ),
  );
}

async function draw() {
  /** @type {Waiting[]} */
  const waiting = await api.all("/approvals");
  const ids = waiting.map(({ id }) => id).join();
  if (ids === shown) return;
  shown = ids;
  deafen(); // Another request may have moved under the finger.
  fill(
    list,
    waiting.length ? waiting.map(panel) : h("p", { class: "panel empty" }, "Nobody is waiting for a second person."),
  );
}

fill(byId("screen"), bar, list);
for (;;) {
  await draw();
  await sleep(2000);
}
