import { sentenceOf } from "../../../http/screens/api.js";
import { byId, fill, h, sleep } from "../../../http/screens/dom.js";
import { paperWidthButton } from "../../../http/screens/paper/paper-width.js";
import { Pending } from "../../../http/screens/pending.js";
import { startShift } from "../../../staff/screens/shift.js";
import { hashOf, readAddress } from "../address.js";
import { runFiltersFirst } from "../filters.js";
import { showRecovered } from "../recovered-requests.js";
import { office } from "../section.js";
import { menu } from "./menu.js";

const COUNT_MS = 5000;

const { api, member, bar } = await startShift("Office", ["administrator", "auditor", "accountant", "supervisor"]);
const { element: navigation, offered, mark, count } = menu(member);
const first = /** @type {(typeof offered)[number]} */ (offered[0]);
const content = h("div", { class: "stack" });
runFiltersFirst(content);
const pending = new Pending(api, `office ${member.username}`);
const pageTitle = document.title;
let turn = 0;
/** @type {Set<Promise<void>>} */
const choosing = new Set();

/**
 * A new address becomes a step of Back only once it has been drawn, so a refusal leaves the old view as it was.
 * @param {import("../address.js").Address} [next]
 */
async function draw(next = undefined) {
  const mine = ++turn;
  const asked = next ?? readAddress();
  const found = offered.find(({ view }) => view === asked.view);
  const { name, view, draw: part } = found ?? first;
  const venueId = member.venue ? null : asked.choices.get("venue");
  const venue = venueId ? await api.get(`/venues/${encodeURIComponent(venueId)}`) : null;
  const drawn = await part(office(pending, member, drawInTurn, { view, choices: asked.choices, venue }));
  if (mine !== turn) return;
  if (next && hashOf(next) !== location.hash) history.pushState(null, "", hashOf(next));
  document.title = `${name} · ${pageTitle}`;
  mark(view, venue?.id);
  const strayed = asked.view !== "" && !found;
  // What has the focus is about to be replaced, so the focus goes to whatever takes its place.
  const controls = () => /** @type {HTMLElement[]} */ ([...content.querySelectorAll("button, input, select")]);
  const focused = controls().findIndex((one) => one === document.activeElement);
  fill(
    content,
    strayed && h("p", { class: "note" }, `Your login has no view at that address, so this is the ${name}.`),
    .../** @type {import("../../../http/screens/dom.js").Child[]} */ ([drawn].flat()),
  );
  controls()[focused]?.focus();
  await countWaiting();
}

/**
 * A redraw waits for any choice that is on its way, or it would overtake that and bring the old view back.
 * @param {import("../address.js").Address} [next]
 */
async function drawInTurn(next = undefined) {
  while (!next && choosing.size) await Promise.allSettled(choosing);
  const drawing = draw(next);
  if (next) choosing.add(drawing);
  await drawing.finally(() => choosing.delete(drawing));
}

async function countWaiting() {
  const { approvals, names, logins } = await api.get("/approvals/count");
  count({ changes: approvals + names, staff: logins });
}

/** The old view goes at once, so that nothing in it is pressed in the belief that it is the new one. */
async function open() {
  const { view, choices } = readAddress();
  mark(view, Number(choices.get("venue")));
  fill(content);
  const mine = turn + 1;
  await draw().catch((error) => {
    const sentence = sentenceOf(error);
    if (mine !== turn) return;
    mark(view, undefined); // The venue may be what was refused.
    fill(content, h("p", { class: "error", role: "alert" }, sentence));
  });
}

addEventListener("hashchange", open);
bar.querySelector(".title")?.after(paperWidthButton());
mark(first.view, undefined);
fill(byId("screen"), bar, h("div", { class: "back-office" }, navigation, h("main", {}, content)));
const recovered = await pending.recover();
if (recovered) await showRecovered(pending, recovered);
await open();
for (;;) {
  await sleep(COUNT_MS);
  if (!document.hidden) await countWaiting().catch(sentenceOf);
}
