import { Refusal, sentenceOf } from "../../../http/screens/api.js";
import { ask, tell } from "../../../http/screens/dialog.js";
import { fill, h } from "../../../http/screens/dom.js";
import { field, select } from "../../../http/screens/fields.js";
import { gameTitle, plural, words } from "../../../http/screens/format.js";
import { VENUE_KINDS, choices, createVenue, venueFields } from "./records.js";
import { grid, panel, searchable, tag, tools } from "./section.js";

/** @typedef {import("../../../http/screens/types.js").Venue} Venue */
/** @typedef {{line: number, name: string, errors: string[], warnings: string[], place: {plan: Venue, games: string[]} | null}} Line */

const MOST_SHOWN = 200;

/** @param {import("./section.js").Office} office */
export async function venues({ api, change }) {
  const add = () =>
    ask("New venue", [...venueFields(), select("Kind", "kind", choices(VENUE_KINDS))], "Add venue", (value) =>
      createVenue(api, value("kind"), value),
    );
  /** @param {Venue} venue */
  const rename = ({ id, name }) =>
    ask("Rename venue", [field("Name", "name", { value: name })], "Rename", (value) =>
      api.send("PUT", `/venues/${id}/name`, { name: value("name") }),
    );
  /** @param {Venue} venue */
  const cells = (venue) => [
    venue.id,
    venue.name,
    words(venue.kind),
    venue.time_zone,
    venue.day_starts_at.slice(0, 5),
    tools(change("Rename", () => rename(venue))),
  ];
  const headings = ["Id", "Name", "Kind", "Time zone", "Day starts", "_Actions"];
  const list = await searchable(api, "/venues", "Search venues", (found) =>
    grid("Venues", headings, found.map(cells), "No venue was found."),
  );
  return panel(
    "Venues",
    [change("Import from CSV", () => importSheet(api)), change("New venue", add, { class: "primary" })],
    list,
  );
}

/** @param {import("../../../http/screens/api.js").Api} api */
async function importSheet(api) {
  const preview = h("div", { class: "stack", "aria-live": "polite" });
  /** The bytes that were previewed, whatever has become of the file since. @type {Blob | null} */
  let sheet = null;

  /** @param {Event} event */
  async function chosen(event) {
    const input = /** @type {HTMLInputElement} */ (event.target);
    const file = input.files?.[0];
    if (!file) return;
    const bytes = new Blob([await file.arrayBuffer()]);
    input.value = ""; // Or choosing the same file again, once it is mended, would do nothing.
    sheet = null;
    try {
      fill(preview, h("h3", {}, file.name), describe((await api.post("/venues/import-previews", bytes)).items));
      sheet = bytes;
    } catch (error) {
      fill(preview, h("p", { class: "error" }, sentenceOf(error)));
    }
  }

  const hint = "Columns: name and kind, and if you wish time zone, day starts and games.";
  const fields = [
    field("CSV file", "file", {
      type: "file",
      accept: ".csv,.tsv,.txt",
      required: false,
      maxlength: null,
      hint,
      onchange: chosen,
    }),
    preview,
  ];
  async function send() {
    if (!sheet) throw new Refusal(422, "no-file", "Choose a file that can be read.");
    return api.post("/venues/imports", sheet);
  }
  const made = await ask("Import venues", fields, "Import all", send, "full");
  if (made) await tell("Imported", [h("p", {}, `${plural(made.items.length, "venue")} added.`)]);
}

/** @param {Line[]} lines */
function describe(lines) {
  const wrong = lines.filter(({ errors }) => errors.length);
  const everywhere = (lines[0]?.warnings ?? []).filter((warning) =>
    lines.every(({ warnings }) => warnings.includes(warning)),
  );
  /** @param {Line} line */
  const doubts = ({ warnings }) => warnings.filter((warning) => !everywhere.includes(warning));
  /** @param {Line} line */
  const rank = (line) => (line.errors.length ? 0 : doubts(line).length ? 1 : 2);
  /** @param {NonNullable<Line["place"]>} place */
  const plan = ({ plan, games }) =>
    [words(plan.kind), plan.time_zone, plan.day_starts_at.slice(0, 5), ...games.map(gameTitle)].join(" · ");
  const rows = lines
    .toSorted((a, b) => rank(a) - rank(b))
    .slice(0, MOST_SHOWN)
    .map((line) => [
      line.line,
      line.name,
      rank(line) === 1 ? h("span", { class: "tag" }, "Check") : tag(!line.errors.length, "Ready", "Error"),
      [
        line.errors.join(" ") || (line.place && plan(line.place)),
        ...doubts(line).map((doubt) => h("p", { class: "note" }, doubt)),
      ],
    ]);
  const summary = wrong.length
    ? `${wrong.length} of ${plural(lines.length, "row")} must be mended before any is imported.`
    : `${plural(lines.length, "venue")} to add. Nothing has been changed yet.`;
  const list = grid("Rows", ["Line", "Name", "Standing", "Details"], rows, "");
  list.classList.add("short");
  return [
    h(
      "p",
      { class: "note" },
      summary,
      lines.length > MOST_SHOWN && ` The first ${MOST_SHOWN} are shown, errors and warnings first.`,
    ),
    ...everywhere.map((warning) => h("p", { class: "note" }, warning)),
    list,
  ];
}
