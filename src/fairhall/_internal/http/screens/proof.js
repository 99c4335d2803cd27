// The way from a ticket or a game to the page that checks it.

import { h, svg } from "./dom.js";
import { isDemo, publicUrl } from "./page.js";

const QUIET_MODULES = 4;
const MODULE_MM = 0.5; // Four dots of a 203 dpi printer.

/** It is all in the fragment, which a browser does not send. @param {Record<string, string | number>} shown */
export function proofLink(shown) {
  const pairs = Object.entries(shown).map(([name, value]) => [name, String(value)]);
  return `${publicUrl}/verify#${new URLSearchParams(pairs)}`;
}

/** @param {import("./api.js").Api} api @param {string[]} links @returns {Promise<(() => Element)[]>} Each draws its code. */
export async function qrCodes(api, links) {
  /** @type {{rows: string[]}[]} */
  const codes = (await api.post("/qr-codes", { links })).items;
  return codes.map(({ rows }, place) => () => {
    const side = rows.length + 2 * QUIET_MODULES;
    const runs = rows.flatMap((row, down) =>
      [...row.matchAll(/1+/g)].map(
        ({ index, 0: { length } }) => `M${index + QUIET_MODULES} ${down + QUIET_MODULES}h${length}v1h-${length}z`,
      ),
    );
    const attributes = { class: "qr", viewBox: `0 0 ${side} ${side}`, width: `${side * MODULE_MM}mm` };
    const code = svg(
      "svg",
      { ...attributes, role: "img", "aria-label": "QR code to check the draw" },
      svg("path", { d: runs.join("") }),
    );
    // A phone cannot reach a demo, so there a touch does what its camera would.
    return isDemo ? h("a", { href: links[place], target: "_blank", rel: "noopener" }, code) : code;
  });
}
