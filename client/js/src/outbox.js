/** @import { Entry, Options, Outbox, PaymentRequest } from "./types.js" */
/** @import { Row } from "./row.js" */
import { PayonceError, within } from "./api.js";
import { requestSync } from "./background.js";
import { Courier } from "./courier.js";
import { covers, prepare } from "./request.js";
import { learn, newRow, nextStep, withdraw } from "./row.js";

const DEFAULT_LIFETIME_MS = 15 * 60_000;
const MAX_BACKOFF_MS = 30_000;
const KEEP_ENDED_MS = 30 * 24 * 3_600_000;
const OUTCOMES = ["confirmed", "failed", "needs_attention"];

/** @type {typeof import("./types.js").openOutbox} */
export async function openOutbox(options) {
  const outbox = new DeviceOutbox(await Courier.open(options), options);
  for (const { key, state, savedAt } of await outbox.list()) {
    if (["confirmed", "failed"].includes(state) && savedAt < Date.now() - KEEP_ENDED_MS) {
      await outbox.forget(key).catch(report);
    }
  }
  await outbox.resume();
  return outbox;
}

/** @implements {Outbox} */
class DeviceOutbox {
  #courier;
  #options;
  #closing = new AbortController();
  /** @type {Set<(entry: Entry) => void>} */
  #listeners = new Set();
  /** One loop for each unfinished row. Aborting `nudge` makes it look again at once.
   * @type {Map<string, { nudge: AbortController, done?: Promise<void> }>} */
  #loops = new Map();

  /** @param {Courier} courier @param {Options} options */
  constructor(courier, options) {
    this.#courier = courier;
    this.#options = options;
    courier.onChange = (entry, fromOtherTab) => {
      // That tab is at work on it; this one steps in later, in case it closes.
      if (fromOtherTab && !this.#loops.has(entry.key)) this.#drive(entry.key, courier.api.timeoutMs);
      for (const listener of this.#listeners) queueMicrotask(() => listener(entry));
    };
    const { signal } = this.#closing;
    const resume = () => void this.resume().catch(report);
    globalThis.addEventListener?.("online", resume, { signal });
    globalThis.document?.addEventListener("visibilitychange", () => document.hidden || resume(), { signal });
  }

  /** @param {PaymentRequest} request */
  async pay(request) {
    const { api, store } = this.#courier;
    const prepared = prepare(request, api.now(), this.#options.lifetimeMs ?? DEFAULT_LIFETIME_MS);
    const changed = await store.updateOrder(prepared.order_id, (rows) => {
      const existing = rows.findLast((row) => covers(row, prepared));
      if (existing) return [existing];
      const replaced = rows.filter((row) => nextStep(row) === "send");
      for (const row of replaced) withdraw(row, "A newer payment for the order took its place.");
      return [...replaced, newRow(prepared, rows)];
    });
    for (const row of changed) {
      this.#courier.announce(row);
      this.#drive(row.key);
    }
    return this.#courier.entry(/** @type {Row} */ (changed.at(-1)));
  }

  /** @param {string} key */
  async get(key) {
    const row = await this.#courier.store.get(key);
    return row && this.#courier.entry(row);
  }

  /** @param {string} [orderId] */
  async list(orderId) {
    return (await this.#courier.store.list(orderId)).map((row) => this.#courier.entry(row));
  }

  /** @param {(entry: Entry) => void} listener */
  subscribe(listener) {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** @param {string} key @returns {Promise<Entry>} */
  async outcome(key) {
    const { signal } = this.#closing;
    let release = () => {};
    try {
      return await new Promise((resolve, reject) => {
        /** @param {Entry} entry */
        const check = (entry) => entry.key === key && OUTCOMES.includes(entry.state) && resolve(entry);
        const closed = () => reject(signal.reason);
        const unsubscribe = this.subscribe(check);
        signal.addEventListener("abort", closed);
        release = () => {
          unsubscribe();
          signal.removeEventListener("abort", closed);
        };
        this.get(key).then(mustExist).then(check, reject);
      });
    } finally {
      release();
    }
  }

  /** @param {string} key */
  async cancel(key) {
    const courier = this.#courier;
    const row = mustExist(await courier.update(key, (current) => withdraw(current, "The payer cancelled it.")));
    this.#drive(key);
    if (!row.payment) return courier.entry(row);

    const { signal } = this.#closing;
    const token = await courier.api.token(row.request.order_id, signal);
    const reply = token ? await courier.api.cancel(token, row.payment.id, signal) : undefined;
    const payment = reply?.payment;
    if (!payment) {
      throw new PayonceError(reply?.problem ?? { code: "unavailable", detail: "No answer came. Try cancelling again." });
    }
    return courier.entry(mustExist(await courier.update(key, (current) => learn(current, payment, false))));
  }

  /** @param {string} key */
  async forget(key) {
    const row = await this.#courier.store.get(key);
    if (row && nextStep(row)) {
      throw new PayonceError({ code: "in_progress", detail: "The payment has not ended, so its key must be kept." });
    }
    await this.#courier.store.delete(key);
  }

  async resume() {
    for (const row of await this.#courier.store.list()) {
      if (nextStep(row)) this.#drive(row.key);
    }
  }

  async close() {
    this.#closing.abort();
    const loops = [...this.#loops.values()];
    for (const { nudge } of loops) nudge.abort();
    await Promise.all(loops.map(({ done }) => done));
    this.#courier.close();
  }

  /** @param {string} key */
  #drive(key, delayMs = 0) {
    const running = this.#loops.get(key);
    if (running) return running.nudge.abort();
    /** @type {{ nudge: AbortController, done?: Promise<void> }} */
    const loop = { nudge: new AbortController() };
    this.#loops.set(key, loop);
    loop.done = this.#run(key, loop, delayMs).finally(() => this.#loops.delete(key));
  }

  /** @param {string} key @param {{ nudge: AbortController }} loop @param {number} pauseMs */
  async #run(key, loop, pauseMs) {
    const stop = this.#closing.signal;
    let setbacks = 0;
    while (!stop.aborted) {
      if (pauseMs > 0) await within(pauseMs, loop.nudge.signal, () => new Promise(() => {}));
      if (stop.aborted) return;
      if (loop.nudge.signal.aborted) {
        loop.nudge = new AbortController();
        setbacks = 0;
      }
      /** @type {number | null} */
      let leastMs = 0;
      try {
        const row = await this.#courier.store.get(key);
        if (!row || !nextStep(row)) return;
        leastMs = row.notBefore - Date.now();
        if (leastMs <= 0) leastMs = await this.#courier.step(row, stop, loop.nudge.signal);
        if (leastMs !== null && nextStep(row) === "send") void requestSync(this.#options);
      } catch (error) {
        report(error);
      }
      setbacks = leastMs === null ? 0 : setbacks + 1;
      pauseMs = leastMs === null ? 0 : Math.max(0, leastMs) + this.#backoffMs(setbacks);
    }
  }

  /** Half of each pause is random, so that phones which lost one mast do not return in step.
   * @param {number} setbacks */
  #backoffMs(setbacks) {
    const ceiling = Math.min((this.#options.backoffMs ?? 500) * 2 ** (setbacks - 1), MAX_BACKOFF_MS);
    return (ceiling / 2) * (1 + Math.random());
  }
}

/** @template T @param {T | undefined} found */
function mustExist(found) {
  if (found === undefined) throw new PayonceError({ code: "not_found", detail: "This outbox has no such key." });
  return found;
}

/** Storage can fail, on a full disk for one, where there is no caller to tell.
 * @param {unknown} error */
function report(error) {
  console.error("payonce:", error);
}
