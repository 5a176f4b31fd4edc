/** @import { Options } from "./types.js" */
import { Courier } from "./courier.js";
import { nextStep } from "./row.js";

/** @param {Options} options */
const syncTag = ({ name = "payonce" }) => `payonce:${name}`;

/** Asks the browser to wake the service worker when there is a network.
 * @param {Options} options */
export async function requestSync(options) {
  try {
    /** @type {ServiceWorkerRegistration & { sync?: { register(tag: string): Promise<void> } } | undefined} */
    const registration = await globalThis.navigator?.serviceWorker?.getRegistration();
    await registration?.sync?.register(syncTag(options));
  } catch {
    // The payer can switch Background Sync off. The page still sends, now or when it next opens.
  }
}

/** @type {typeof import("./types.js").sendInBackground} */
export function sendInBackground(worker, options) {
  worker.addEventListener("sync", (event) => {
    const sync = /** @type {Event & { tag: string, waitUntil(work: Promise<void>): void }} */ (event);
    if (sync.tag === syncTag(options)) sync.waitUntil(drain(options));
  });
}

/** Tries each undelivered payment once, and rejects if any is left so that the browser calls again.
 * @param {Options} options */
async function drain(options) {
  const courier = await Courier.open(options);
  const { signal } = new AbortController();
  const undelivered = async () => (await courier.store.list()).filter((row) => nextStep(row) === "send");
  try {
    for (const row of await undelivered()) {
      if (row.notBefore <= Date.now()) await courier.step(row, signal, signal);
    }
    if ((await undelivered()).length > 0) throw new Error("payonce: some payments are not delivered yet");
  } finally {
    courier.close();
  }
}
