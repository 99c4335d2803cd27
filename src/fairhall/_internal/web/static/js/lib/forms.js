import { Refusal, sentenceOf } from "./api.js";
import { h } from "./dom.js";
import { readMoney } from "./format.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {(name: string) => string} Values A ticked box is "on", and anything absent is "". */

let fields = 0;

/** @param {string} label @param {HTMLElement} control @param {string} [hint] */
function labelled(label, control, hint) {
  control.id = `field-${++fields}`;
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return h(
    "div",
    { class: "field" },
    h("label", { for: control.id }, label),
    control,
    hint ? h("small", { id: `${control.id}-hint` }, hint) : null,
  );
}

/** @param {string} label @param {string} name @param {{hint?: string} & Record<string, unknown>} [options] */
export function field(label, name, { hint, ...attributes } = {}) {
  const defaults = {
    name,
    required: true,
    autocomplete: "off",
    autocapitalize: "none",
    spellcheck: "false",
    maxlength: 80,
  };
  return labelled(label, h("input", { ...defaults, ...attributes }), hint);
}

/** @param {string} label @param {string} name @param {Record<string, unknown>} [options] */
export function secret(label, name, options = {}) {
  return field(label, name, { type: "password", maxlength: 128, ...options });
}

/** @param {string} label @param {string} name @param {[string | number, string][]} choices @param {string} [chosen] */
export function select(label, name, choices, chosen = undefined) {
  const options = choices.map(([value, text]) => h("option", { value, selected: String(value) === chosen }, text));
  return labelled(label, h("select", { name }, options));
}

/** @param {string} label @param {string} name @param {number} [cents] @param {Record<string, unknown>} [options] */
export function moneyField(label, name, cents = undefined, options = {}) {
  const value = cents === undefined ? null : (cents / 100).toFixed(2);
  return field(label, name, { inputmode: "decimal", placeholder: "$", value, ...options });
}

/** @param {string} label @param {string} name @param {number | null} value @param {Record<string, unknown>} [options] */
export function numberField(label, name, value, options = {}) {
  return field(label, name, { type: "number", min: 0, maxlength: null, value, ...options });
}

/** A part of sales, typed as a percentage. @param {string} label @param {string} name @param {number} basisPoints */
export function rateField(label, name, basisPoints) {
  return numberField(`${label}, % of sales`, name, basisPoints / 100, { step: 0.01, max: 100 });
}

/** The fields that are named as the API names them, in its units. @param {Values} value @param {string[]} names */
export function readFigures(value, names) {
  /** @param {string} name */
  const read = (name) =>
    name.endsWith("_cents")
      ? readMoney(value(name), 0)
      : Math.round(Number(value(name)) * (name.endsWith("_rate") ? 100 : 1));
  return Object.fromEntries(names.map((name) => [name, read(name)]));
}

/** @param {string} label @param {string} name @param {Record<string, unknown>} [attributes] */
export function checkbox(label, name, attributes = {}) {
  return h("label", { class: "check" }, h("input", { type: "checkbox", name, ...attributes }), label);
}

/** @param {string} legend @param {...Child} children */
export function group(legend, ...children) {
  return h("fieldset", { class: "stack" }, h("legend", {}, legend), ...children);
}

/** @param {...Child} children */
export function row(...children) {
  return h("div", { class: "row" }, ...children);
}

/** A new secret is typed twice, since nobody can see it. @param {string} label @param {string} noun @param {number} least */
export function newSecret(label, noun, least) {
  const options = { minlength: least, autocomplete: "new-password" };
  return row(
    secret(label, "secret", { ...options, hint: `At least ${least} characters` }),
    secret(`${noun} again`, "again", options),
  );
}

/** @param {Values} value */
export function readNewSecret(value) {
  if (value("secret") !== value("again"))
    throw new Refusal(422, "mismatch", "The two entries differ. Type them again.");
  return value("secret");
}

/**
 * A form that runs one action at a time, and shows a refusal in place.
 * @param {Child[]} children
 * @param {string} verb
 * @param {(value: Values) => Promise<unknown>} action
 * @param {Child} [otherButtons]
 */
export function form(children, verb, action, otherButtons = null) {
  const error = h("p", { class: "error", role: "alert" });
  const submit = h("button", { type: "submit", class: "primary" }, verb);
  const element = h(
    "form",
    { class: "stack" },
    ...children,
    error,
    h("div", { class: "buttons" }, otherButtons, submit),
  );

  // Enter goes to the next empty field, so that a keypad or a scanner is enough.
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.target instanceof HTMLInputElement)) return;
    if (event.target.type === "checkbox" && event.target.required) return;
    const inputs = [...element.querySelectorAll("input")];
    const next = inputs
      .slice(inputs.indexOf(event.target) + 1)
      .find((input) => input.willValidate && input.validity.valueMissing);
    if (next) {
      event.preventDefault();
      next.focus();
    }
  });

  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    const data = new FormData(element);
    element.ariaBusy = submit.ariaDisabled = "true";
    error.textContent = "";
    try {
      await action((name) => String(data.get(name) ?? ""));
    } catch (refusal) {
      error.textContent = sentenceOf(refusal);
      if (refusal instanceof Refusal) refocus(element, refusal);
    } finally {
      element.ariaBusy = submit.ariaDisabled = null;
    }
  });
  return element;
}

/** Clear the secrets that have to be typed again, or else go back to the first field. @param {HTMLFormElement} element @param {Refusal} refusal */
function refocus(element, refusal) {
  const inputs = [...element.querySelectorAll("input")];
  const again = /wrong-|mismatch|too-many/.test(refusal.code)
    ? inputs.filter((input) => input.type === "password")
    : [];
  for (const input of again) input.value = "";
  const target = again[0] ?? inputs[0];
  target?.focus();
  target?.select();
}
