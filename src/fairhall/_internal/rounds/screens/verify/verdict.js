import { h } from "../../../http/screens/dom.js";

const SIGNS = { pass: "✓", fail: "✕", waiting: "…", unchecked: "!" };

/** @param {keyof typeof SIGNS} kind @param {string} headline @param {...(string | false | undefined)} lines */
export function verdict(kind, headline, ...lines) {
  return h(
    "section",
    { class: `panel finding ${kind}` },
    h("span", { class: "sign", "aria-hidden": true }, SIGNS[kind]),
    h("h2", {}, headline),
    lines.map((line) => (line ? h("p", {}, line) : null)),
  );
}

/** @param {string[]} passed @param {string[]} failed */
export function checkList(passed, failed) {
  /** @param {"pass" | "fail"} kind @param {string} sentence */
  function item(kind, sentence) {
    const sign = h(
      "span",
      { class: "sign", role: "img", "aria-label": kind === "pass" ? "Passed" : "Failed" },
      SIGNS[kind],
    );
    return h("li", { class: kind }, sign, h("span", {}, sentence));
  }
  return h(
    "section",
    { class: "panel stack" },
    h("h2", {}, "The checks"),
    h(
      "ol",
      { class: "checks" },
      passed.map((sentence) => item("pass", sentence)),
      failed.map((sentence) => item("fail", sentence)),
    ),
    failed.length > 0 && h("p", { class: "muted small" }, "A record's checks stop at the first that fails."),
  );
}
