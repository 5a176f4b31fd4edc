/** @import { Entry, Options } from "./types.js" */
/** @import { Row } from "./row.js" */
import { Api, isTransient } from "./api.js";
import { beginAttempt, endAttempt, isExpired, learn, nextStep, toEntry } from "./row.js";
import { Store } from "./store.js";

// Covers the Date header's one-second steps and small differences between replicas' clocks.
const EXPIRY_MARGIN_MS = 60_000;
const MIN_POLL_MS = 1000;

/**
 * Takes one row one step further, and tells every tab. Tabs take no lock: two of them sending one
 * key make one payment, whereas a frozen tab holding a lock would stall the one in front.
 */
export class Courier {
  /** @type {Set<string>} */
  #sending = new Set();
  #channel;
  /** @type {(entry: Entry, fromOtherTab: boolean) => void} */
  onChange = () => {};
  api;
  store;

  /** @param {Api} api @param {Store} store @param {string} name */
  constructor(api, store, name) {
    this.api = api;
    this.store = store;
    this.#channel = new BroadcastChannel(`payonce:${name}`);
    this.#channel.onmessage = async ({ data: key }) => {
      const row = await store.get(key);
      if (row) this.onChange(this.entry(row), true);
    };
  }

  /** @param {Options} options */
  static async open(options) {
    const api = new Api(options);
    const { name = "payonce" } = options;
    return new Courier(api, await Store.open(name), name);
  }

  close() {
    this.#channel.close();
    this.store.close();
  }

  /** @param {Row} row */
  entry(row) {
    return toEntry(row, this.#sending.has(row.key), this.api.now());
  }

  /** @param {Row} row */
  announce(row) {
    this.#channel.postMessage(row.key);
    this.onChange(this.entry(row), false);
  }

  /** @param {string} key @param {(row: Row) => void} change */
  async update(key, change) {
    const row = await this.store.update(key, change);
    if (row) this.announce(row);
    return row;
  }

  /**
   * @param {Row} row
   * @param {AbortSignal} stop ends any step
   * @param {AbortSignal} interrupt ends only a read, which is safe to start again
   * @returns {Promise<number | null>} null after progress; otherwise the least pause before the next step
   */
  async step(row, stop, interrupt) {
    const step = nextStep(row);
    if (step === "send" && row.unanswered === 0 && isExpired(row, this.api.now())) return this.#expire(row);
    if (!this.api.isOnline()) return 0;
    if (step === "watch") return this.#watch(row, interrupt);
    return step === "find" ? this.#find(row, stop) : this.#send(row, stop);
  }

  /** @param {Row} row */
  async #expire({ key }) {
    await this.update(key, (row) => {
      if (nextStep(row) !== "send" || row.unanswered > 0) return;
      row.problem = { code: "request_expired", detail: "The payment could not be sent in time. Nothing was charged." };
    });
    return null;
  }

  /** @param {Row} planned @param {AbortSignal} stop */
  async #send(planned, stop) {
    const { key, request } = planned;
    const token = await this.api.token(request.order_id, stop);
    if (!token) return 0;
    let number = 0;
    try {
      await this.update(key, (row) => {
        // The payer may have cancelled, or another tab succeeded, while the token was on its way.
        if (nextStep(row) !== nextStep(planned)) return;
        number = beginAttempt(row, this.api.now());
        this.#sending.add(key);
      });
      if (!number) return null;
      const reply = await this.api.create(token, key, request, stop);
      this.#sending.delete(key);
      await this.update(key, (row) => endAttempt(row, number, reply));
      return reply.payment || !isTransient(reply) ? null : (reply.retryAfterMs ?? 0);
    } finally {
      this.#sending.delete(key);
    }
  }

  /** Looks for a withdrawn row's payment without making one.
   * @param {Row} row @param {AbortSignal} stop */
  async #find(row, stop) {
    const token = await this.api.token(row.request.order_id, stop);
    if (!token) return 0;
    const reply = await this.api.find(token, row.key, stop);
    const { payment } = reply;
    if (payment) {
      await this.update(row.key, (current) => learn(current, payment, true));
      return null;
    }
    // An empty list proves nothing: the request may be in transit, or at a price that this token cannot
    // see. Once it has expired, though, sending it can only be replayed or refused.
    const answered = reply.status === 200 || !isTransient(reply);
    if (answered && isExpired(row, this.api.now() - EXPIRY_MARGIN_MS)) return this.#send(row, stop);
    return reply.retryAfterMs ?? 0;
  }

  /** @param {Row} row @param {AbortSignal} interrupt */
  async #watch({ key, request, payment: known, stale }, interrupt) {
    const token = known?.status_token ?? (await this.api.token(request.order_id, interrupt));
    if (!known || !token) return 0;
    const started = Date.now();
    const reply = await this.api.read(token, known.id, stale ? undefined : known.version, interrupt);
    const { payment, problem, status, retryAfterMs = 0 } = reply;
    if (payment && (stale || payment.version > known.version)) {
      await this.update(key, (row) => learn(row, payment, false));
      return null;
    }
    if (status === 401 && known.status_token) {
      await this.update(key, (row) => delete row.payment?.status_token);
      return null;
    }
    if (problem && !isTransient(reply)) {
      await this.update(key, (row) => (row.problem = problem));
      return null;
    }
    const waitRanOut = status === 304 && Date.now() - started >= MIN_POLL_MS;
    return waitRanOut ? null : retryAfterMs;
  }
}
