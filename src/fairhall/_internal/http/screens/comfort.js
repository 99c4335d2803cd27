// Sound and motion, each of which can be turned off. The sounds are made here, so there are no files to load.

import { button, h } from "./dom.js";

/** @type {AudioContext | undefined} */
let audio;

/** Each tune is its notes in hertz, and the seconds that one note lasts. */
const TUNES = {
  touch: { notes: [880], seconds: 0.05 },
  ball: { notes: [392, 523], seconds: 0.07 },
  match: { notes: [523, 784, 1047], seconds: 0.07 },
  win: { notes: [523, 659, 784, 1047, 784, 1047, 1319], seconds: 0.12 },
  end: { notes: [392, 330], seconds: 0.16 },
};

/** @param {string} name @param {boolean} byDefault */
export function preference(name, byDefault) {
  return (sessionStorage.getItem(`prefers ${name}`) ?? String(byDefault)) === "true";
}

/** The next player starts from the defaults. */
export function forgetPreferences() {
  for (const name of Object.keys(sessionStorage)) if (name.startsWith("prefers ")) sessionStorage.removeItem(name);
}

/**
 * A button that turns a preference on and off.
 * @param {string} name @param {boolean} byDefault @param {(on: boolean) => void} [apply]
 */
export function toggle(name, byDefault, apply = () => {}) {
  const element = button("", () => show(!preference(name, byDefault)), { class: "quiet" });
  /** @param {boolean} on */
  function show(on) {
    sessionStorage.setItem(`prefers ${name}`, String(on));
    element.textContent = `${name} ${on ? "on" : "off"}`;
    apply(on);
  }
  show(preference(name, byDefault));
  return element;
}

export function comfortToggles() {
  const moving = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  return [
    toggle("Sound", true),
    toggle("Motion", moving, (on) => document.documentElement.classList.toggle("still", !on)),
  ];
}

/** For a screen that nobody touches. Unless it is set up otherwise, a browser makes no sound until somebody has. */
export function silenceNotice() {
  const context = (audio ??= new AudioContext());
  const notice = h(
    "p",
    { class: "note silence", role: "status" },
    "No sound until this screen is touched or a key is pressed",
  );
  const draw = () => (notice.hidden = context.state === "running" || !preference("Sound", true));
  context.addEventListener("statechange", draw);
  for (const kind of ["click", "keydown"]) addEventListener(kind, () => context.resume().then(draw));
  draw();
  return notice;
}

/** @param {keyof typeof TUNES} name */
export function sound(name) {
  if (!preference("Sound", true) || (audio?.state !== "running" && !navigator.userActivation.hasBeenActive)) return;
  audio ??= new AudioContext();
  const { notes, seconds } = TUNES[name];
  for (const [place, frequency] of notes.entries()) {
    const starts = audio.currentTime + place * seconds;
    const tone = new OscillatorNode(audio, { type: "triangle", frequency });
    const volume = new GainNode(audio);
    volume.gain.setValueAtTime(0.18, starts).exponentialRampToValueAtTime(0.001, starts + seconds * 2);
    tone.connect(volume).connect(audio.destination);
    tone.start(starts);
    tone.stop(starts + seconds * 2);
  }
}
