// A visitor to the demo has no printer or scanner, so the papers that they were handed are kept in the browser.

import { button, fill, h } from "../dom.js";
import { isDemo } from "../page.js";

const PAPERS = "demo papers";
const MOST_OF_A_KIND = 30;

/** @returns {{label: string, digits: string}[]} */
function papers() {
  return JSON.parse(localStorage.getItem(PAPERS) ?? "[]");
}

/** A paper replaces any with the same label. @param {string} label @param {string} digits */
export function handOver(label, digits) {
  if (!isDemo) return;
  const kept = [{ label, digits }, ...papers().filter((paper) => paper.label !== label)];
  localStorage.setItem(
    PAPERS,
    JSON.stringify(
      kept.filter(
        (paper, place) =>
          kept.slice(0, place).filter((newer) => newer.digits[0] === paper.digits[0]).length < MOST_OF_A_KIND,
      ),
    ),
  );
  dispatchEvent(new Event("storage"));
}

/** @param {string} firstDigits Of the kinds of paper that this screen takes. @param {(digits: string) => unknown} scan */
export function demoPapers(firstDigits, scan) {
  if (!isDemo) return null;
  const list = h("div", { class: "row" });
  const element = h(
    "div",
    { class: "demo-papers" },
    h("p", { class: "label" }, "Demo: touch a paper to scan it"),
    list,
  );
  function draw() {
    const usable = papers().filter(({ digits }) => firstDigits.includes(digits.charAt(0)));
    fill(
      list,
      usable
        .toSorted((a, b) => b.digits.charAt(0).localeCompare(a.digits.charAt(0)))
        .map(({ label, digits }) => button(label, () => scan(digits))),
    );
    element.hidden = !usable.length;
  }
  addEventListener("storage", draw);
  draw();
  return element;
}
