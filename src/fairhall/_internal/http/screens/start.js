// Starts a screen, or says that the browser is too old. It is no module, and uses only what any browser can parse.

(function () {
  var main = /** @type {HTMLElement} */ (document.currentScript).getAttribute("data-main") || "";
  // These two are the newest things that the screens use.
  if (!("showPopover" in document.body && window.AbortSignal && "any" in AbortSignal)) {
    /** @type {HTMLElement} */ (document.getElementById("too-old")).removeAttribute("hidden");
    return;
  }
  ["/static/http/screens/taps.js", "/static/http/screens/paper/scans.js", main].forEach(function (address) {
    document.head.append(Object.assign(document.createElement("script"), { type: "module", src: address }));
  });
})();
