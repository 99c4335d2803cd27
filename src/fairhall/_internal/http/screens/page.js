// What the page's shell and address say.

export const isDemo = "demo" in document.body.dataset;
export const helpLine = document.body.dataset.helpLine ?? "";
export const operatorName = document.body.dataset.operatorName ?? "";
export const minimumAge = document.body.dataset.minimumAge ?? "";
/** The Draw Day's, which a new venue is offered first. */
export const homeZone = document.body.dataset.homeZone ?? "";

const query = new URLSearchParams(location.search);

/** The published login or device token that the demo's home page chose. */
export const demoChoice = isDemo ? query.get("demo") : null;

/** Tabs with different slots are different devices, though they share a browser. */
export const slot = query.get("slot") ?? "";

export const hasSimulatedPlayers = Number(document.body.dataset.demo) > 0;

const network = document.getElementById("screen")?.dataset;
const isOnServer = /^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);

/** Where another machine reaches Fairhall. A browser on the server itself has an address that is no use to them. */
export const site = new URL((isOnServer && network?.networkUrl) || location.origin);

/** That of the installation's own authority, if machines need to trust it. */
export const fingerprint = network?.fingerprint ?? "";

/** Where a player's phone reaches Fairhall, which may not be where this screen does. */
export const publicUrl = document.body.dataset.publicUrl || site.origin;
