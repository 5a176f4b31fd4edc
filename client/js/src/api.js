/** @import { Options, Payment, Problem } from "./types.js" */

/**
 * What one request came to. Status 0 means that nothing usable came back.
 * @typedef {{ status: number, payment?: Payment, problem?: Problem, replayed?: boolean, retryAfterMs?: number }} Reply
 */

const WAIT_SECONDS = 25;
const MAX_RETRY_AFTER_MS = 3_600_000;

export class PayonceError extends Error {
  /** @param {Problem} problem */
  constructor(problem) {
    super(problem.detail);
    this.name = "PayonceError";
    this.problem = problem;
  }
}

/** Whether sending the same request again could end differently. A 401 can: each attempt has a new token.
 * @param {Reply} reply */
export function isTransient({ status }) {
  return status < 400 || status >= 500 || [401, 408, 429].includes(status);
}

/** Whether the reply shows that its request changed nothing.
 * @param {Reply} reply */
export function isRefusal({ status, problem }) {
  return (status >= 400 && status < 500 && status !== 408) || problem?.code === "gateway_unavailable";
}

/** Single requests to payonce, each under a time limit. None is retried and none throws. */
export class Api {
  #options;
  #clockErrorMs = 0;
  timeoutMs;

  /** @param {Options} options */
  constructor(options) {
    if (typeof options?.baseUrl !== "string" || typeof options.getToken !== "function") {
      throw new TypeError("payonce: the options need a baseUrl and a getToken function");
    }
    this.#options = options;
    this.timeoutMs = options.timeoutMs ?? 10_000;
  }

  /** The time by payonce's clock, once it has replied: a phone's own can be hours out. */
  now() {
    return Date.now() + this.#clockErrorMs;
  }

  isOnline() {
    return this.#options.isOnline?.() ?? globalThis.navigator?.onLine !== false;
  }

  /** A fresh checkout token, or nothing if the merchant's backend gave none in time.
   * @param {string} orderId @param {AbortSignal} stop */
  token(orderId, stop) {
    return within(this.timeoutMs, stop, async (signal) => this.#options.getToken({ order_id: orderId, signal }));
  }

  /** @param {string} token @param {string} key @param {object} request @param {AbortSignal} stop */
  create(token, key, request, stop) {
    return this.#request("", token, stop, { body: request, headers: { "Idempotency-Key": key } });
  }

  /** @param {string} token @param {string} key @param {AbortSignal} stop */
  find(token, key, stop) {
    return this.#request(`?idempotency_key=${encodeURIComponent(key)}`, token, stop, {});
  }

  /** Reads a payment; given a version, once it has moved on from that one.
   * @param {string} token @param {string} id @param {number | undefined} version @param {AbortSignal} stop */
  read(token, id, version, stop) {
    if (version === undefined) return this.#request(`/${id}`, token, stop, {});
    return this.#request(`/${id}?wait=${WAIT_SECONDS}`, token, stop, {
      headers: { "If-None-Match": `"${version}"` },
      heldMs: WAIT_SECONDS * 1000,
    });
  }

  /** @param {string} token @param {string} id @param {AbortSignal} stop */
  cancel(token, id, stop) {
    return this.#request(`/${id}/cancel`, token, stop, { body: {} });
  }

  /**
   * @param {string} path @param {string} token @param {AbortSignal} stop
   * @param {{ body?: object, headers?: Record<string, string>, heldMs?: number }} parts
   * @returns {Promise<Reply>}
   */
  async #request(path, token, stop, { body, headers, heldMs = 0 }) {
    const { baseUrl, fetch = globalThis.fetch } = this.#options;
    const reply = await within(this.timeoutMs + heldMs, stop, async (signal) => {
      const response = await fetch(`${baseUrl.replace(/\/+$/, "")}/v1/payment_intents${path}`, {
        method: body ? "POST" : "GET",
        headers: { Authorization: `Bearer ${token}`, ...(body && { "Content-Type": "application/json" }), ...headers },
        body: body && JSON.stringify(body),
        cache: "no-store",
        credentials: "omit",
        redirect: "error",
        signal,
      });
      const serverTime = Date.parse(response.headers.get("Date") ?? "");
      if (serverTime) this.#clockErrorMs = serverTime - Date.now();
      return toReply(response, await response.json().catch(() => null), this.now());
    });
    return reply ?? { status: 0 };
  }
}

/** @param {Response} response @param {any} body @param {number} now @returns {Reply} */
function toReply({ ok, status, headers }, body, now) {
  const retryAfter = headers.get("Retry-After") ?? "0";
  const askedMs = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - now;
  const retryAfterMs = Math.min(askedMs || 0, MAX_RETRY_AFTER_MS);
  if (status === 304) return { status, retryAfterMs };
  if (!ok) {
    const unexpected = { code: "unexpected_reply", status, detail: `Something other than payonce answered ${status}.` };
    return { status, retryAfterMs, problem: typeof body?.code === "string" ? body : unexpected };
  }
  if (Array.isArray(body?.data)) return { status, payment: body.data[0] };
  // A 2xx without a payment is a cut-off body or a Wi-Fi sign-in page.
  if (!body?.id || !body.status) return { status: 0 };
  return { status, retryAfterMs, payment: body, replayed: headers.get("Idempotent-Replayed") === "true" };
}

/**
 * Runs a task, and gives up with nothing if it fails, overruns or is stopped, even if it ignores its signal.
 * @template T
 * @param {number} limitMs @param {AbortSignal} stop @param {(signal: AbortSignal) => Promise<T>} task
 * @returns {Promise<T | undefined>}
 */
export async function within(limitMs, stop, task) {
  if (stop.aborted) return undefined;
  const controller = new AbortController();
  const abort = () => controller.abort();
  const timer = setTimeout(abort, limitMs);
  stop.addEventListener("abort", abort);
  try {
    return await new Promise((resolve) => {
      controller.signal.addEventListener("abort", () => resolve(undefined));
      task(controller.signal).then(resolve, () => resolve(undefined));
    });
  } finally {
    clearTimeout(timer);
    stop.removeEventListener("abort", abort);
  }
}
