// A game's terms: edit them, see the effect on the return, and propose the change.

import { bigTerms } from "../big/terms.js";
import { holdemTerms } from "../holdem/terms.js";
import { Refusal } from "../lib/api.js";
import { ask } from "../lib/dialog.js";
import { facts, h } from "../lib/dom.js";
import { starshipTerms } from "../starship/terms.js";
import { effects, propose } from "./proposals.js";
import { panel, tag } from "./section.js";

/** @typedef {(terms: any) => {fields: import("../lib/dom.js").Child[], read: (value: import("../lib/forms.js").Values) => object}} Editor */

/** @type {Record<string, Editor>} */
const EDITORS = { starship: starshipTerms, big: bigTerms, holdem: holdemTerms };

/** @param {import("./section.js").Office} office @param {import("./games.js").Game} game */
export async function termsPanel({ api, pending, change }, game) {
  const { version, terms, figures, warnings } = await api.get(`/${game.name}/terms`);
  const editor = EDITORS[game.name];

  /** @param {Editor} chosen */
  async function edit(chosen) {
    const { fields, read } = chosen(terms);
    /** @param {import("../lib/forms.js").Values} value */
    async function preview(value) {
      const body = { version, terms: read(value) };
      const shown = effects(await api.post(`/${game.name}/terms/previews`, body));
      const reach = h(
        "p",
        { class: "muted" },
        "Another administrator must approve. Rounds already on sale keep their terms.",
      );
      // It opens above the form, so that going back loses nothing.
      if (
        !(await propose(
          pending,
          "The effect of this change",
          [...shown, reach],
          `/${game.name}/terms/changes`,
          () => body,
        ))
      )
        throw new Refusal(409, "not-proposed", "");
    }
    await ask(`${game.title}: terms`, fields, "Show the effect", preview, "wide");
  }

  const flip = () => api.send("PUT", `/games/${game.name}/switch`, { enabled: !game.enabled });
  const buttons = [
    change(game.enabled ? "Switch off everywhere" : "Switch on", flip),
    editor && change("Change terms", () => edit(editor), { class: "primary" }),
  ];
  const list = facts(Object.entries(figures));
  list.classList.add("terms");
  return panel(
    [game.title, tag(game.enabled, "On", "Off"), h("span", { class: "muted small" }, `Version ${version}`)],
    buttons,
    warnings.map((/** @type {string} */ warning) => h("p", { class: "note" }, warning)),
    h("div", { class: "scroll short", tabindex: 0, role: "region", "aria-label": `Terms of ${game.title}` }, list),
  );
}
