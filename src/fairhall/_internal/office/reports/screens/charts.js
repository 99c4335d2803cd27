import { GAMES } from "../../../games/manifests.js";
import { h, svg } from "../../../http/screens/dom.js";
import { gameTitle, money, shortMoney } from "../../../http/screens/format.js";

const [WIDTH, HEIGHT, LEFT, BOTTOM, TOP] = [520, 210, 62, 22, 10];

/** A round amount at or above this one, that halves neatly. @param {number} cents */
export function ceiling(cents) {
  const power = 10 ** Math.floor(Math.log10(Math.max(cents, 1000)));
  return ([1, 2, 4, 6, 10].find((step) => step * power >= cents) ?? 10) * power;
}

/** A bar for each day, stacked by game. @param {string} title @param {[string, Record<string, number>][]} days @param {number} top */
export function dayChart(title, days, top) {
  const step = (WIDTH - LEFT) / days.length;
  /** @param {number} cents */
  const y = (cents) => HEIGHT - BOTTOM - (cents / top) * (HEIGHT - BOTTOM - TOP);
  const lines = [0, top / 2, top].flatMap((cents) => [
    svg("line", { x1: LEFT, x2: WIDTH, y1: y(cents), y2: y(cents) }),
    svg("text", { x: LEFT - 6, y: y(cents) + 4, "text-anchor": "end" }, cents ? shortMoney(cents) : "0"),
  ]);
  const bars = days.flatMap(([day, amounts], place) => {
    let sum = 0;
    const x = LEFT + place * step;
    const parts = Object.entries(amounts)
      .filter(([, cents]) => cents > 0)
      .map(([game, cents]) => {
        const box = { x: x + 4, width: step - 8, y: y((sum += cents)), height: y(0) - y(cents) };
        return svg(
          "rect",
          { fill: colourOf(game), ...box },
          svg("title", {}, `${day}, ${gameTitle(game)}: ${money(cents)}`),
        );
      });
    return [
      ...parts,
      place % 2 === 1 && svg("text", { x: x + step / 2, y: HEIGHT - 6, "text-anchor": "middle" }, day.slice(5)),
    ];
  });
  const spoken = days.map(([day, amounts]) => `${day} ${money(total(amounts))}`).join(", ");
  const nothing =
    days.every(([, amounts]) => !total(amounts)) &&
    svg(
      "text",
      { x: (LEFT + WIDTH) / 2, y: y(top * 0.73), "text-anchor": "middle" },
      `None in these ${days.length} days`,
    );
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `${title}: ${spoken}` },
    lines,
    bars,
    nothing,
  );
  const key = Object.keys(days[0]?.[1] ?? {}).map((game) =>
    h("span", { class: "key", "--game": colourOf(game) }, gameTitle(game)),
  );
  return h("div", { class: "chart stack" }, picture, h("p", { class: "row small" }, key));
}

/** @param {Record<string, number>} amounts */
export function shares(amounts) {
  const most = Math.max(1, ...Object.values(amounts));
  const items = Object.entries(amounts).map(([name, cents]) =>
    h("li", { "--part": Math.max(0, cents) / most }, h("span", {}, name), h("strong", {}, money(cents))),
  );
  return h("ul", { class: "shares" }, items);
}

/** @param {Record<string, number>} amounts */
export function total(amounts) {
  return Object.values(amounts).reduce((sum, cents) => sum + cents, 0);
}

/** @param {string} game */
function colourOf(game) {
  return GAMES[game]?.colour ?? "var(--muted)";
}
