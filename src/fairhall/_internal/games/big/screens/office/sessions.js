// A hall's session for each weekday, and the reports of those that it has played.

import { ask, askFirst } from "../../../../http/screens/forms/dialog.js";
import { button, fill, h } from "../../../../http/screens/dom.js";
import { checkbox, field, group, numberField, row, select } from "../../../../http/screens/forms/fields.js";
import { dateTime, plural, shortMoney } from "../../../../http/screens/format.js";
import { paged } from "../../../../http/screens/paged.js";
import { chosenVenue, venueChooser } from "../../../../office/screens/picker.js";
import { grid, panel, tools } from "../../../../office/screens/section.js";
import { showSessionReport } from "../session-report.js";

/** @typedef {{kind: string | null, name: string, price_cents: number, patterns: string[]}} Kind */
/** @typedef {{kind: string | null, intermission_minutes: number}} Planned */
/** @typedef {{games: Planned[], starts_at: string | null}} Plan */

const WEEK = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const FIRST_GAME = { kind: null, intermission_minutes: 0 };

/** @param {string} day */
const code = (day) => day.slice(0, 3).toLowerCase();

/** @type {import("../../../../office/screens/section.js").Part} */
export async function sessions(office) {
  const { api, change, oversee } = office;
  const hall = chosenVenue(office);
  if (hall?.kind !== "hall")
    return [venueChooser(office), h("p", { class: "note" }, "Choose a hall to see its BIG Bingo sessions.")];
  const path = `/big/halls/${hall.id}`;
  /** @type {{kinds: Kind[], plans: Record<string, Plan>}} */
  const { kinds, plans } = await api.get(`${path}/plans`);

  /** @param {string} day */
  function edit(day) {
    const plan = plans[code(day)];
    const games = gamesEditor(kinds, plan?.games ?? [FIRST_GAME]);
    const fields = [
      field("Starts at", "starts_at", {
        type: "time",
        required: false,
        value: plan?.starts_at?.slice(0, 5),
        hint: "No game starts by itself before this.",
      }),
      ...games.fields,
      group(
        "Save it for",
        h(
          "div",
          { class: "many-fields" },
          WEEK.map((one) => checkbox(one, code(one), { checked: one === day })),
        ),
      ),
    ];
    /** @param {import("../../../../http/screens/forms/forms.js").Values} value */
    const save = (value) =>
      api.send("PUT", `${path}/plans`, {
        weekdays: WEEK.map(code).filter(value),
        starts_at: value("starts_at") || null,
        games: games.read(),
      });
    return ask(`The session on ${day}`, fields, "Save", save, "wide");
  }

  /** @param {string} day */
  const clear = (day) =>
    askFirst(`No session on ${day}?`, "The hall will play standard games, one after another.", "Clear it", () =>
      api.send("PUT", `${path}/plans`, { weekdays: [code(day)], games: [] }),
    );

  /** @param {Planned} game */
  function describe({ kind, intermission_minutes: minutes }) {
    const name = kinds.find((one) => one.kind === kind)?.name ?? `${kind} (withdrawn)`;
    return minutes ? `${minutes} min intermission, ${name}` : name;
  }

  const slim = { class: "slim" };
  const week = WEEK.map((day) => {
    const plan = plans[code(day)];
    return [
      day,
      plan?.starts_at?.slice(0, 5),
      plan
        ? `${plural(plan.games.length, "game")}: ${plan.games.map(describe).join(", ")}`
        : h("span", { class: "muted" }, "No session"),
      tools(
        plan && change("Clear", () => clear(day), slim),
        change("Plan", () => edit(day), slim),
      ),
    ];
  });
  /** @param {import("../session-report.js").PastSession} session */
  const cells = ({ id, business_day: day, ended_at: ended }) => [
    day,
    ended ? dateTime(ended) : "Not yet",
    tools(oversee("Report", () => api.get(`/big/sessions/${id}/report`).then(showSessionReport), slim)),
  ];
  const played = await paged(
    api,
    `${path}/sessions`,
    (found) => grid("Sessions", ["Day", "Ended", "_Actions"], found.map(cells), ""),
    "It has had no session yet.",
  );
  const allowed = kinds.map(({ name, price_cents: price, patterns }) => [name, shortMoney(price), patterns.join(", ")]);
  return [
    venueChooser(office),
    panel(`BIG Bingo at ${hall.name}`, null, grid("Weekdays", ["Day", "Starts", "Games", "_Actions"], week, "")),
    h(
      "div",
      { class: "halves" },
      panel("Kinds of game that it may play", null, grid("Kinds", ["Name", ">A card", "Patterns"], allowed, "")),
      panel("Sessions played", null, played),
    ),
  ];
}

/** @param {Kind[]} kinds @param {Planned[]} planned */
function gamesEditor(kinds, planned) {
  const list = h("div", { class: "stack" });
  /** @type {[string, string][]} */
  const choices = kinds.map(({ kind, name, price_cents: price }) => [kind ?? "", `${name}, ${shortMoney(price)}`]);

  /** @returns {Planned[]} */
  const read = () =>
    [...list.children].map((line) => ({
      kind: line.querySelector("select")?.value || null,
      intermission_minutes: Number(line.querySelector("input")?.value ?? 0),
    }));

  /** @param {Planned[]} games */
  function draw(games) {
    const lines = games.map(({ kind, intermission_minutes: minutes }, at) => {
      const up = () => {
        const moved = read();
        moved.splice(at - 1, 0, ...moved.splice(at, 1));
        draw(moved);
      };
      const line = row(
        select(`Game ${at + 1}`, `kind-${at}`, choices, kind ?? ""),
        numberField("Minutes of intermission first", `minutes-${at}`, at ? minutes : 0, { max: 240, disabled: !at }),
        button("Earlier", up, { class: "quiet", disabled: !at }),
        button("Remove", () => draw(read().toSpliced(at, 1)), { class: "quiet", disabled: games.length < 2 }),
      );
      line.classList.add("line");
      return line;
    });
    fill(list, lines);
  }

  draw(planned);
  const add = () => draw([...read(), { ...FIRST_GAME, kind: read().at(-1)?.kind ?? null }]);
  return { fields: [list, tools(button("Add a game", add))], read };
}
