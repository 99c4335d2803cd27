import { Refusal } from "../../../../http/screens/api.js";
import { button, h } from "../../../../http/screens/dom.js";
import {
  field,
  group,
  moneyField,
  numberField,
  rateField,
  readFigures,
  row,
  select,
} from "../../../../http/screens/fields.js";
import { readMoney, words } from "../../../../http/screens/format.js";

/** @typedef {import("../../../../http/screens/forms.js").Values} Values */
/** @typedef {{title: string, placements: number[][]}} Pattern */
/** @typedef {{kind: string, pattern: Pattern, prize_cents: number, within_calls: number | null, funded_by: string, least_sales_cents: number, venue_ids: number[] | null}} Extra */

/** @type {[string, string][]} */
const PATTERNS = [
  ["one-line", "Any line"],
  ["letter-x", "Letter X"],
  ["four-corners", "Four corners"],
  ["full-card", "Full card"],
];
const PARTS = { part1: "Part 1", part2: "Part 2", consolation: "Consolation" };
const FIGURES = [
  "price_cents",
  "most_cards",
  "least_players",
  "outage_seconds",
  "jackpot_rate",
  ...Object.keys(PARTS).map((part) => `${part}_rate`),
];
const SQUARES = [...Array(9).keys()];

/** One of the usual patterns, or one drawn on a card. @param {string} label @param {string} name @param {Pattern} [now] */
function patternEditor(label, name, now) {
  /** @type {[string, string][]} */
  const kept = now ? [["kept", now.title]] : [];
  const chooser = select(label, name, [
    ...kept,
    ...PATTERNS.filter(([, title]) => title !== now?.title),
    ["drawn", "Draw one…"],
  ]);
  const squares = SQUARES.map((square) =>
    h("input", { type: "checkbox", name: `${name}-${square}`, "aria-label": `${label}, square ${square + 1}` }),
  );
  const drawing = h(
    "div",
    { class: "row", hidden: true },
    h("div", { class: "drawing" }, squares),
    field(`${label}: its name`, `${name}-title`, { required: false }),
  );
  chooser.addEventListener(
    "change",
    ({ target }) => (drawing.hidden = /** @type {HTMLSelectElement} */ (target).value !== "drawn"),
  );

  /** @param {Values} value */
  function read(value) {
    if (value(name) !== "drawn") return value(name) === "kept" ? now : value(name);
    const [title, marked] = [value(`${name}-title`).trim(), SQUARES.filter((square) => value(`${name}-${square}`))];
    if (!title || !marked.length)
      throw new Refusal(422, "no-pattern", `${label}: mark its squares, and give it a name.`);
    return { title, placements: [marked] };
  }

  return { chooser, drawing, read };
}

/** @param {string} name @param {Partial<Extra>} extra */
function extraEditor(name, extra) {
  const pattern = patternEditor("Pattern", `${name}-pattern`, extra.pattern);
  const funders = select(
    "Funded by",
    `${name}-funder`,
    [
      ["promotions", "Promotions"],
      ["reserve", "The reserve"],
      ["big:house", "BIG Bingo’s takings"],
    ],
    extra.funded_by,
  );
  const halls = {
    value: extra.venue_ids?.join(", "),
    required: false,
    maxlength: 4000,
    pattern: "[0-9,\\s]*",
    hint: "Ids from Venues. Empty is every hall.",
  };
  /** @type {HTMLElement} */
  const element = group(
    words(extra.kind ?? ""),
    row(
      pattern.chooser,
      moneyField("Prize", `${name}-prize`, extra.prize_cents),
      numberField("Within calls", `${name}-calls`, extra.within_calls ?? null, { required: false }),
    ),
    pattern.drawing,
    row(
      funders,
      moneyField("Least sales", `${name}-least`, extra.least_sales_cents ?? 0),
      field("Halls", `${name}-halls`, halls),
    ),
    h(
      "div",
      { class: "buttons" },
      button("Remove", () => element.remove(), { class: "quiet" }),
    ),
  );
  /** @param {Values} value */
  const read = (value) => ({
    kind: extra.kind,
    pattern: pattern.read(value),
    prize_cents: readMoney(value(`${name}-prize`)),
    within_calls: value(`${name}-calls`) ? Number(value(`${name}-calls`)) : null,
    funded_by: value(`${name}-funder`),
    least_sales_cents: readMoney(value(`${name}-least`), 0),
    venue_ids: value(`${name}-halls`).match(/\d+/g)?.map(Number) ?? null,
  });
  return { element, read };
}

/** @type {import("../../../../office/screens/office/terms.js").Editor} */
function editTerms(terms) {
  const parts = Object.entries(PARTS).map(([name, label]) => ({
    name,
    label,
    ...patternEditor(label, name, terms[name]),
  }));
  /** @type {ReturnType<typeof extraEditor>[]} */
  const extras = [];
  const list = h("div", { class: "stack" });
  /** @param {Partial<Extra>} extra */
  function add(extra) {
    const editor = extraEditor(`extra${extras.length}`, extra);
    extras.push(editor);
    list.append(editor.element);
  }
  terms.extras.forEach(add);
  /** @type {{within_calls: number, prize_cents: number}[]} */
  const levels = terms.levels;
  /** @param {string} label @param {string} name */
  const whole = (label, name) => numberField(label, name, terms[name]);
  const fields = [
    row(
      moneyField("Price of a card", "price_cents", terms.price_cents),
      whole("Most cards", "most_cards"),
      whole("Fewest players", "least_players"),
      whole("Outage, seconds", "outage_seconds"),
    ),
    ...parts.flatMap(({ name, label, chooser, drawing }) => [
      row(chooser, rateField(label, `${name}_rate`, terms[`${name}_rate`])),
      drawing,
    ]),
    row(
      rateField("Jackpot", "jackpot_rate", terms.jackpot_rate),
      ...levels.map((level, at) => moneyField(`Within ${level.within_calls} calls`, `level-${at}`, level.prize_cents)),
    ),
    list,
    h(
      "div",
      { class: "row" },
      ["bonus", "contingency"].map((kind) => button(`Add a ${words(kind)}`, () => add({ kind }))),
    ),
  ];
  return {
    fields,
    read: (value) => ({
      ...terms,
      ...readFigures(value, FIGURES),
      ...Object.fromEntries(parts.map(({ name, read }) => [name, read(value)])),
      levels: levels.map((level, at) => ({ ...level, prize_cents: readMoney(value(`level-${at}`)) })),
      extras: extras.filter(({ element }) => element.isConnected).map(({ read }) => read(value)),
    }),
  };
}

export default { editTerms };
