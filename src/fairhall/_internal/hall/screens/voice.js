// The caller's voice: the browser's own where it has one that works, and otherwise the clips in `calls`.

import { preference } from "../../http/screens/comfort.js";

/** A speech service that has hung reports nothing, so silence for this long counts as a failure. */
const START_MS = 1500;

const speech = "speechSynthesis" in window ? speechSynthesis : null;
const player = new Audio();
let speechHasFailed = false;
/** It ends the wait for the last call's speech, so that a late failure cannot play a stale clip. */
let waiting = new AbortController();

// A browser starts to list its voices only when it is first asked.
speech?.getVoices();

/** Speak a call, and cut off the last: a quick caller must not leave the voice behind. @param {string} call As "B, 12". */
export function say(call) {
  hush();
  if (!preference("Sound", true)) return;
  const voice = !speechHasFailed && englishVoice();
  if (voice) speak(call, voice);
  else playClip(call);
}

function hush() {
  waiting.abort();
  speech?.cancel();
  player.pause();
}

/** A remote voice is of no use, because a hall may be offline. */
function englishVoice() {
  const voices = speech?.getVoices().filter((voice) => voice.localService && /^en\b/i.test(voice.lang)) ?? [];
  return voices.find((voice) => voice.lang === "en-CA") ?? voices.find((voice) => voice.default) ?? voices[0];
}

/** @param {string} call @param {SpeechSynthesisVoice} voice */
function speak(call, voice) {
  waiting = new AbortController();
  const { signal } = waiting;
  /** @param {SpeechSynthesisErrorEvent} [event] */
  function fail(event) {
    // Before its first touch a page may make no sound at all, which is no fault of the voice.
    speechHasFailed = event?.error !== "not-allowed";
    hush();
    if (preference("Sound", true)) playClip(call);
  }
  const timer = setTimeout(fail, START_MS);
  signal.addEventListener("abort", () => clearTimeout(timer));
  const utterance = Object.assign(new SpeechSynthesisUtterance(call), { voice, lang: voice.lang });
  utterance.addEventListener("start", () => clearTimeout(timer));
  utterance.addEventListener("error", fail, { signal });
  speech?.speak(utterance);
}

/** @param {string} call */
function playClip(call) {
  player.src = new URL(`calls/${call.toLowerCase().replace(/\W+/, "-")}.mp3`, import.meta.url).href;
  // This fails if the next call cuts in, if the page is untouched or if the server is away. The screen shows each.
  player.play().catch(() => {});
}
