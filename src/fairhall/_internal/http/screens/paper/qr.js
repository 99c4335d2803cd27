import { svg } from "../dom.js";

const QUIET_MODULES = 4;
const PX_PER_MM = 96 / 25.4;
const PRINTED_MODULE_MM = (4 * 25.4) / 203; // Four dots of a receipt printer.

/** @param {string[]} rows In each, 1 is dark. @param {string} label */
export function qrCode(rows, label, moduleMm = PRINTED_MODULE_MM) {
  // A browser rounds the box to whole pixels, which would stretch the modules. So the view takes up what is over.
  const pixels = Math.ceil((rows.length + 2 * QUIET_MODULES) * moduleMm * PX_PER_MM);
  const view = pixels / (moduleMm * PX_PER_MM);
  const runs = rows.flatMap((row, down) =>
    [...row.matchAll(/1+/g)].map(
      ({ index, 0: { length } }) => `M${index + QUIET_MODULES} ${down + QUIET_MODULES}h${length}v1h-${length}z`,
    ),
  );
  const attributes = { class: "qr", viewBox: `0 0 ${view} ${view}`, width: pixels };
  return svg("svg", { ...attributes, role: "img", "aria-label": label }, svg("path", { d: runs.join("") }));
}
