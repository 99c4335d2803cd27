// The exclusion register, and a person's copy of their data.

import { registerDialog } from "../../../accounts/screens/cashier/register.js";
import { saveJson } from "../../../http/screens/api.js";
import { ask, tell } from "../../../http/screens/dialog.js";
import { h } from "../../../http/screens/dom.js";
import { dateTime, plural, words } from "../../../http/screens/format.js";
import { identityFields, readIdentity } from "../../../http/screens/identity.js";
import { paged } from "../../../http/screens/paged.js";
import { doubtCard } from "./doubts.js";
import { importSheet } from "./imports.js";
import { propose } from "./proposals.js";
import { grid, panel, tools } from "./section.js";

/** @typedef {{id: number, kind: string, person: {name: string, born_on: string}, starts_at: string, ends_at: string}} Entry */
/** @typedef {import("./imports.js").Line & {born_on: string, kind: string, first_day: string | null, last_day: string}} Line */

/** @param {import("./section.js").Office} office */
export async function players(office) {
  const { api, pending, member, change, oversee } = office;
  const check = oversee("Check or enrol a person", () => registerDialog(pending, member), { class: "primary" });
  if (member.venue) {
    const advice = "Look a person up by the name and date of birth on their ID. Each look-up goes on the trail.";
    return panel("Exclusion register", check, h("p", { class: "muted" }, advice));
  }

  async function importList() {
    const done = await importSheet(api, {
      title: "Import a list of excluded people",
      path: "/exclusions",
      hint: "Columns: name (or first name and last name), date of birth and until, and if you wish from and kind.",
      noun: "name",
      details: (/** @type {Line} */ line) =>
        `Born ${line.born_on} · ${words(line.kind)} · ${line.first_day ?? "Now"} to ${line.last_day}`,
    });
    if (done)
      await tell("Imported", [h("p", {}, `${plural(done.added, "name")} added, and ${done.passed_over} passed over.`)]);
  }

  function copyData() {
    /** @param {import("../../../http/screens/forms.js").Values} value */
    const save = async (value) => saveJson(await api.post("/data-copies", readIdentity(value)), "personal-data.json");
    return ask("A copy of a person's data", [identityFields(true)], "Save the copy", save, "wide");
  }

  /** @param {Entry} entry */
  const lift = ({ id, person }) =>
    propose(pending, `Lift the bar on ${person.name}`, [], "/changes/lifted-bars", () => ({ entry: id }));
  /** @param {Entry} entry */
  const cells = (entry) => [
    entry.id,
    entry.person.name,
    entry.person.born_on,
    words(entry.kind),
    dateTime(entry.ends_at),
    tools(entry.kind === "barred" && change("Lift", () => lift(entry), { class: "slim" })),
  ];
  const headings = ["Entry", "Name", "Born", "Kind", "Until", "_Actions"];
  const list = await paged(
    api,
    "/exclusions",
    (found) => grid("Register", headings, found.map(cells), ""),
    "Nobody is on the register.",
  );
  /** @param {import("./doubts.js").Doubt[]} doubts */
  const cards = (doubts) => doubts.map((doubt) => doubtCard(office, doubt));
  const about =
    "A web player can save their own under Account. For anyone else, see their ID first. It goes on the trail.";
  return [
    panel("Exclusion register", [change("Import from CSV", importList), check], list),
    member.role === "administrator" &&
      panel(
        "Near names that have been decided",
        null,
        await paged(api, "/name-doubts?waiting=false", cards, "None has been."),
      ),
    member.role === "administrator" &&
      panel("A person's data", change("Make a copy", copyData), h("p", { class: "muted" }, about)),
  ];
}
