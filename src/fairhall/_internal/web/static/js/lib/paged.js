import { button, fill, h, oneAtATime } from "./dom.js";

/**
 * A list that starts with one page and grows on request.
 * @template Item
 * @param {import("./api.js").Api} api
 * @param {string} path
 * @param {(items: Item[]) => import("./dom.js").Child} draw
 * @param {string} whenEmpty
 */
export async function paged(api, path, draw, whenEmpty) {
  const element = h("div", { class: "stack" });
  /** @param {Item[]} shown @param {number} cursor */
  async function extend(shown, cursor) {
    const { items, next } = await api.get(`${path}${path.includes("?") ? "&" : "?"}limit=20&cursor=${cursor}`);
    const all = [...shown, ...items];
    fill(
      element,
      all.length ? draw(all) : h("p", { class: "empty" }, whenEmpty),
      next !== null &&
        button(
          "Show earlier",
          oneAtATime(() => extend(all, next)),
        ),
    );
  }
  await extend([], 0);
  return element;
}
