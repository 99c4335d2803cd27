/** Keep the display on. A browser drops the lock whenever the page is hidden, and grants none without HTTPS. */
export function keepAwake() {
  const ask = () => document.hidden || navigator.wakeLock?.request("screen").catch(() => {});
  document.addEventListener("visibilitychange", ask);
  ask();
}
