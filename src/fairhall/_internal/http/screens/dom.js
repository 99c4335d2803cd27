// Elements are built from nodes and text, never from HTML, so what people type stays text.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[]} Child */

/**
 * Make an element. `onclick` and the like are listeners, `--name` is a CSS variable,
 * and an attribute that is false or absent is left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} [attributes]
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else if (name.startsWith("aria-") && typeof value === "boolean") element.setAttribute(name, String(value));
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, String(value));
  }
  return fill(element, ...children);
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {...Child} children */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return fill(element, ...children);
}

/**
 * Replace an element's children.
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {...Child} children
 */
export function fill(parent, ...children) {
  const shown = children.flat().filter((child) => child !== false && child != null);
  parent.replaceChildren(...shown.map((child) => (child instanceof Node ? child : String(child))));
  return parent;
}

/**
 * Replace an element's children, and move the focus to the one that asks for it.
 * @param {Element} parent
 * @param {...Child} children
 */
export function present(parent, ...children) {
  const wanted = fill(parent, ...children).querySelector("[autofocus], input, select");
  if (wanted instanceof HTMLElement && !document.querySelector("dialog[open]")) wanted.focus();
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no #${id}.`);
  return element;
}

/**
 * @param {Child} label
 * @param {() => unknown} onclick
 * @param {Record<string, unknown>} [attributes]
 */
export function button(label, onclick, attributes = {}) {
  return h("button", { type: "button", onclick: () => onclick(), ...attributes }, label);
}

/** An action that ignores being asked again until it has finished. @param {() => Promise<unknown>} action */
export function oneAtATime(action) {
  let busy = false;
  return async () => {
    if (busy) return;
    busy = true;
    await action().finally(() => (busy = false));
  };
}

/** @param {([string, Child] | false)[]} pairs */
export function facts(pairs) {
  const rows = pairs.map((pair) => pair && h("div", {}, h("dt", {}, pair[0]), h("dd", {}, pair[1])));
  return h("dl", { class: "facts" }, rows);
}

/**
 * A heading that starts with ">" is for a column of amounts, and one that starts with "_" is for screen readers alone.
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  /** @param {number} column */
  const style = (column) => ({ class: headings[column]?.startsWith(">") && "amount" });
  const head = headings.map((heading, column) =>
    h("th", style(column), h("span", { class: heading.startsWith("_") && "unseen" }, heading.replace(/^[>_]/, ""))),
  );
  const body = rows.map((row) =>
    h(
      "tr",
      {},
      row.map((cell, column) => h("td", style(column), cell)),
    ),
  );
  return h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body));
}

/**
 * The bar at the top of every screen.
 * @param {Child} title
 * @param {string} subtitle
 * @param {...Child} tools
 */
export function bar(title, subtitle, ...tools) {
  const { operatorName } = document.body.dataset; // A worker imports this file too, and has no page to read at its start.
  return h(
    "header",
    { class: "bar" },
    h("img", { src: "/static/http/screens/icon.svg", alt: "Fairhall", width: 36, height: 36 }),
    h("div", { class: "title" }, h("h1", {}, title), h("p", {}, [subtitle, operatorName].filter(Boolean).join(" · "))),
    ...tools,
  );
}

/** @param {number} milliseconds */
export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
