import { button, byId, fill, h, present } from "../lib/dom.js";
import { startShift } from "../lib/staff.js";
import { devices } from "./devices.js";
import { games } from "./games.js";
import { office } from "./section.js";
import { staff } from "./staff.js";
import { venues } from "./venues.js";

const PARTS = Object.entries({ Games: games, Venues: venues, Staff: staff, Devices: devices });

const { api, member, bar } = await startShift("Office", ["administrator", "auditor"]);
const tabs = PARTS.map(([name]) => button(name, () => (location.hash = name.toLowerCase())));
const content = h("div", { class: "stack" });
const desk = office(api, member.role === "administrator", draw);

async function draw() {
  const asked = location.hash;
  const place = Math.max(
    0,
    PARTS.findIndex(([name]) => `#${name.toLowerCase()}` === asked),
  );
  tabs.forEach((tab, index) => (tab.ariaCurrent = String(index === place)));
  const drawn = await PARTS[place]?.[1](desk);
  if (asked !== location.hash) return;
  // The button that was pressed is about to be replaced, so the focus goes to the one in its place.
  const focused = [...content.querySelectorAll("button")].findIndex((one) => one === document.activeElement);
  fill(content, drawn).querySelectorAll("button")[focused]?.focus();
}

addEventListener("hashchange", draw);
present(
  byId("screen"),
  bar,
  h("main", { class: "office" }, h("nav", { class: "row", "aria-label": "Office" }, tabs), content),
);
await draw();
