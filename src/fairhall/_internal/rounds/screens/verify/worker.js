// Runs the checks, so that a large draw does not freeze the page.

import { Failure } from "./checks/failure.js";
import { readKeys } from "./checks/key.js";
import { checkProof } from "./checks/proof.js";
import { checkRecord } from "./checks/record.js";
import { readRemovals } from "./checks/removals.js";
import { checkRuns } from "./checks/run.js";
import { readBeaconInfo, readWitnesses } from "./checks/witness.js";

/** @typedef {import("./checks/types.js").Report} Report */
/** @typedef {{pem: Blob, otherPems?: Blob[], witnessPems?: Blob[], removals?: string[], beacons?: import("./checks/witness.js").Beacon[], beaconInfo?: Blob, sources: Blob[], asked: import("./checks/types.js").Asked}} Job */
/** @typedef {{keyId: string, reports: Report[], runs: Report | null}} Findings `runs` is for two or more, if all passed. */

/** @param {Job} job @returns {Promise<Findings>} */
async function check({
  pem,
  otherPems = [],
  witnessPems = [],
  removals = [],
  beacons = [],
  beaconInfo,
  sources,
  asked,
}) {
  /** @param {Blob[]} files */
  const texts = (files) => Promise.all(files.map((file) => file.text()));
  const known = beaconInfo ? [await readBeaconInfo(await beaconInfo.text())] : beacons;
  const key = {
    ...(await readKeys(await pem.text(), await texts(otherPems))),
    witnesses: await readWitnesses(await texts(witnessPems), known),
  };
  const reports = [];
  for (const source of sources)
    reports.push(await (asked.serial ? checkProof : checkRecord)(await source.text(), key, asked));
  const headers = reports.flatMap(({ proven }) => (proven ? [proven.header] : []));
  const linked = headers.length > 1 && headers.length === reports.length;
  const removed = await readRemovals([...removals, ...(await texts(otherPems))], key);
  return { keyId: key.id, reports, runs: linked ? await checkRuns(headers, removed) : null };
}

addEventListener("message", ({ data }) =>
  check(data).then(
    (findings) => postMessage({ findings }),
    (error) => postMessage({ trouble: error instanceof Failure ? error.message : "A file could not be read." }),
  ),
);
