/** @import { PaymentRequest } from "./types.js" */
/** @import { Row } from "./row.js" */
import { isOpen, nextStep } from "./row.js";

const MAX_LIFETIME_MS = 23 * 3_600_000;

/**
 * The request as it will be saved and sent. Only what cannot wait for payonce is checked here.
 * @param {PaymentRequest} request @param {number} now @param {number} lifetimeMs
 * @returns {Row["request"]}
 */
export function prepare(request, now, lifetimeMs) {
  for (const field of /** @type {const} */ (["order_id", "amount", "currency"])) {
    if (typeof request?.[field] !== "string" || !request[field]) {
      throw new TypeError(`payonce: ${field} must be a string that is not empty`);
    }
  }
  if (!request.method?.type) throw new TypeError("payonce: method needs a type");
  if (request.method.type === "card" && /^\d{12,19}$/.test(String(request.method.token).replace(/[\s.-]/g, ""))) {
    throw new TypeError("payonce: method.token looks like a card number; pass the gateway's token for the card");
  }
  const expiry = request.expires_at ? Date.parse(request.expires_at) : now + lifetimeMs;
  if (!(expiry - now <= MAX_LIFETIME_MS)) {
    throw new RangeError("payonce: a payment must expire at a valid time, at most 23 hours ahead");
  }
  return JSON.parse(JSON.stringify({ ...request, expires_at: new Date(expiry).toISOString() }));
}

/** Whether a tap is for a payment that the row already has in hand.
 * @param {Row} row @param {PaymentRequest} request */
export function covers(row, request) {
  const { payment } = row;
  if (!payment) return nextStep(row) === "send" && fingerprint(row.request) === fingerprint(request);
  const holdsOrder = row.stale || isOpen(payment) || payment.status === "succeeded";
  return holdsOrder && price(row.request) === price(request);
}

/** @param {PaymentRequest} request */
function price({ amount, currency }) {
  return `${amount.includes(".") ? amount.replace(/\.?0*$/, "") : amount} ${currency.toUpperCase()}`;
}

/** @param {PaymentRequest} request */
function fingerprint(request) {
  const method = "phone" in request.method ? { ...request.method, phone: digits(request.method.phone) } : request.method;
  const essence = { ...request, method, amount: price(request), currency: undefined, expires_at: undefined };
  return JSON.stringify(essence, (_, value) =>
    value && typeof value === "object"
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );
}

/** @param {string} phone */
function digits(phone) {
  return String(phone).replace(/[\s()+.-]/g, "");
}
