import { reportLink } from "./link.js";

/** @typedef {{kind: string, stream?: string, number?: number, data?: any}} LiveEvent */

const SILENCE_MS = 25_000; // Two heartbeats missed.

/**
 * Follow live events, reconnecting for ever and catching up from the last numbers seen.
 * `heard` also gets "ready" at each connection, and "refused" if the token dies.
 * @param {string | null} token
 * @param {(event: LiveEvent) => void} heard
 * @param {string[]} [games] Whose public events to hear as well.
 * @returns {() => void} Stops following.
 */
export function follow(token, heard, games = []) {
  /** @type {Record<string, number>} */
  let after = {};
  /** @type {WebSocket} */
  let socket;
  let timer = 0;

  function drop() {
    clearTimeout(timer);
    socket.onopen = socket.onmessage = socket.onclose = null;
    if (socket.readyState === WebSocket.CONNECTING)
      socket.onopen = (event) => /** @type {WebSocket} */ (event.target).close();
    else socket.close();
  }

  function stop() {
    drop();
    reportLink(stop, true);
  }

  function lost() {
    drop();
    reportLink(stop, false);
    timer = setTimeout(connect, 500 + Math.random() * 1500); // Spread out, so that a hall does not return all at once.
  }

  function connect() {
    socket = new WebSocket(`${location.origin.replace("http", "ws")}/api/v1/live`);
    timer = setTimeout(lost, SILENCE_MS);
    socket.onopen = () => socket.send(JSON.stringify({ token, after, games }));
    socket.onclose = lost;
    socket.onmessage = (message) => {
      clearTimeout(timer);
      timer = setTimeout(lost, SILENCE_MS);
      const event = JSON.parse(message.data);
      if (event.kind === "ready") {
        after = event.after;
        reportLink(stop, true);
      }
      if (event.kind === "refused") stop();
      if (event.stream) after[event.stream] = event.number;
      if (event.kind !== "heartbeat") heard(event);
    };
  }

  connect();
  return stop;
}
