// The rules of an outbox row, free of I/O.

/** @import { Entry, Payment, PaymentRequest, State } from "./types.js" */
/** @import { Reply } from "./api.js" */
import { isRefusal, isTransient } from "./api.js";

/**
 * @typedef {Omit<Entry, "state"> & {
 *   sequence: number,
 *   unanswered: number,
 *   stale: boolean,
 *   notBefore: number,
 * }} Row
 * `sequence` orders an order's rows whatever the clock does. `unanswered` counts the attempts that may
 * have made a payment. `stale` marks a payment that came from a replay or a list and must be read again.
 * `notBefore` keeps a Retry-After across restarts.
 */

const KEPT_ATTEMPTS = 50;

// payonce replays a known key before it checks these, so they also speak for the attempts that went unanswered.
const PROVES_KEY_UNUSED = ["request_expired", "invalid_request", "no_gateway", "order_has_payment"];
const ORDER_MAY_BE_PAID = ["order_has_payment", "idempotency_key_reused"];

/** @param {PaymentRequest & { expires_at: string }} request @param {Row[]} earlier @returns {Row} */
export function newRow(request, earlier) {
  // randomUUID is missing outside secure contexts; getRandomValues is not.
  const key = Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0"));
  return {
    key: key.join(""),
    sequence: (earlier.at(-1)?.sequence ?? 0) + 1,
    request,
    savedAt: Date.now(),
    attempts: [],
    payment: null,
    problem: null,
    unanswered: 0,
    stale: false,
    notBefore: 0,
  };
}

/** @param {Payment} payment */
export function isOpen({ status }) {
  return status === "pending" || status === "requires_action";
}

/** @param {Row} row @param {number} now */
export function isExpired(row, now) {
  return now >= Date.parse(row.request.expires_at);
}

/** What the outbox still has to do for a row.
 * @param {Row} row @returns {"send" | "find" | "watch" | null} */
export function nextStep({ payment, problem, stale, unanswered }) {
  if (payment) return !problem && (stale || isOpen(payment)) ? "watch" : null;
  if (!problem) return "send";
  return problem.code === "withdrawn" && unanswered > 0 ? "find" : null;
}

/** @param {Row} row @param {boolean} sending @param {number} now @returns {Entry} */
export function toEntry(row, sending, now) {
  const { key, request, savedAt, attempts, payment, problem } = row;
  const state = payment ? paymentState(row, payment) : deliveryState(row, sending, now);
  return { key, state, request, savedAt, attempts, payment, problem };
}

/** @param {Row} row @param {Payment} payment @returns {State} */
function paymentState({ problem, stale }, payment) {
  if (payment.status === "succeeded") return payment.duplicate_of ? "needs_attention" : "confirmed";
  if (problem) return "needs_attention";
  if (stale) return "pending_confirmation";
  if (payment.needs_review) return "needs_attention";
  if (!isOpen(payment)) return "failed";
  const payersTurn = payment.status === "requires_action" || payment.pending_reason === "awaiting_payer";
  return payersTurn ? "needs_payer" : "pending_confirmation";
}

/** @param {Row} row @param {boolean} sending @param {number} now @returns {State} */
function deliveryState(row, sending, now) {
  if (!nextStep(row)) {
    return row.unanswered > 0 || ORDER_MAY_BE_PAID.includes(row.problem?.code ?? "") ? "needs_attention" : "failed";
  }
  if (sending) return "sending";
  if (row.unanswered === 0) return "saved";
  // After a long time offline, the first attempt usually settles it; only if that fails too is it overdue.
  return isExpired(row, Math.min(now, row.attempts.at(-1)?.at ?? now)) ? "needs_attention" : "pending_confirmation";
}

/** Notes an attempt before it leaves, so that a crash cannot hide it.
 * @param {Row} row @param {number} now */
export function beginAttempt(row, now) {
  const number = (row.attempts.at(-1)?.number ?? 0) + 1;
  row.attempts = [...row.attempts.slice(1 - KEPT_ATTEMPTS), { number, at: now, result: "unanswered" }];
  row.unanswered++;
  return number;
}

/** @param {Row} row @param {number} number @param {Reply} reply */
export function endAttempt(row, number, reply) {
  const { status, payment, problem, replayed = false } = reply;
  const attempt = row.attempts.find((each) => each.number === number);
  if (attempt && status) {
    const result = payment ? (replayed ? "replayed" : "accepted") : isRefusal(reply) ? "refused" : "unanswered";
    Object.assign(attempt, { result, status }, problem && { code: problem.code });
  }
  if (payment) return learn(row, payment, replayed);
  // A browser resends by itself when a reused connection is cut, so a 401 or 429 may answer a second copy.
  if (isRefusal(reply) && status !== 401 && status !== 429) row.unanswered = Math.max(0, row.unanswered - 1);
  if (!problem || row.payment) return;
  if (isTransient(reply)) {
    row.notBefore = Date.now() + (reply.retryAfterMs ?? 0);
    return;
  }
  row.problem = problem;
  if (PROVES_KEY_UNUSED.includes(problem.code)) row.unanswered = 0;
}

/** Takes in a report of the payment, unless another tab already has a later one.
 * @param {Row} row @param {Payment} payment @param {boolean} stale */
export function learn(row, payment, stale) {
  if (row.payment && (stale || payment.version < row.payment.version)) return;
  Object.assign(row, { payment, stale, problem: null, unanswered: 0, notBefore: 0 });
}

/** Stops a row from being sent again. One that may already have arrived is still looked for.
 * @param {Row} row @param {string} detail */
export function withdraw(row, detail) {
  if (nextStep(row) === "send") row.problem = { code: "withdrawn", detail };
}
