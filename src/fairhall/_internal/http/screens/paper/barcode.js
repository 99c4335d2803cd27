// A barcode whose every module is two dots of a 203 dpi printer.

import { h } from "../dom.js";

/** The styles make the picture two inches wide, which is a whole number of both CSS pixels and printer's dots. */
const PICTURE_MODULES = 203;

/**
 * It is a picture and not a drawing, because CUPS inks every dot that a shape touches, and so makes each bar a dot wider.
 * A control number takes 378 of a narrow printer's 384 dots, so the paper's own margins are its quiet zones.
 * @param {string} modules 1 is black.
 */
export function barcode(modules) {
  const canvas = h("canvas", { width: PICTURE_MODULES, height: 1 });
  const row = new ImageData(PICTURE_MODULES, 1);
  const first = Math.floor((PICTURE_MODULES - modules.length) / 2);
  row.data.fill(255);
  for (const { index } of modules.matchAll(/1/g)) row.data.set([0, 0, 0], 4 * (first + index));
  canvas.getContext("2d")?.putImageData(row, 0, 0);
  return h("div", { class: "barcode", role: "img", "aria-label": "Barcode" }, canvas);
}
