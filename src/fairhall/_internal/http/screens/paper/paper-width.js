// The width of the roll in this machine's printer. It belongs to the browser, and not to whoever is signed in.

import { ask } from "../forms/dialog.js";
import { button, h } from "../dom.js";
import { select } from "../forms/fields.js";
import { slot } from "../page.js";

/** In millimetres. The first is the default. */
const WIDTHS = ["80", "58"];
const KEY = `paper width ${slot}`;

function paperWidth() {
  return WIDTHS.find((width) => width === localStorage.getItem(KEY)) ?? WIDTHS[0];
}

/** The styles read it from the page's root, so a sheet that is already drawn follows a change. */
function apply() {
  document.documentElement.dataset.paper = paperWidth();
}

/** Take the width from the address if it gives one, and follow a choice that is made in another tab. */
export function watchPaperWidth() {
  const asked = new URLSearchParams(location.search).get("paper");
  if (asked && WIDTHS.includes(asked)) localStorage.setItem(KEY, asked);
  addEventListener("storage", apply);
  apply();
}

/** For staff. @param {() => void} [closed] What to do once its dialog has gone. */
export function paperWidthButton(closed = () => {}) {
  const label = () => `Paper ${paperWidth()} mm`;
  const relabel = () => (element.textContent = label());
  async function choose() {
    const choices = WIDTHS.map((width) => /** @type {[string, string]} */ ([width, `${width} mm`]));
    const fields = [
      select("Width of the roll", "width", choices, paperWidth()),
      h("p", { class: "muted" }, "This machine remembers it, whoever signs in."),
    ];
    await ask("Receipt paper", fields, "Save", async (value) => localStorage.setItem(KEY, value("width")));
    apply();
    relabel();
    closed();
  }
  const element = button(label(), choose, { class: "quiet" });
  addEventListener("storage", relabel);
  return element;
}
