/** @import { Entry } from "./js/src/types.js" */
/** @import { GatewayRecord, Tone } from "./words.js" */
import { describeAttempt, describeCharges, describeHandset, describePayment, describeState } from "./words.js";

const SHOWN_ATTEMPTS = 6;
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });

/** @param {string} id */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const input = (id) => /** @type {HTMLInputElement} */ (element(id));

/** Leaves unchanged text alone, so that screen readers do not repeat it.
 * @param {string} id @param {string | number} text */
export function setText(id, text) {
  if (element(id).textContent !== String(text)) element(id).textContent = String(text);
}

/** @param {Entry[]} entries the order's, oldest first */
export function showOutbox(entries) {
  const latest = entries.at(-1);
  const [title, text] = describeState(latest, { offline: input("offline").checked, loseReply: input("lose-reply").checked });
  element("status").dataset.state = latest?.state ?? "ready";
  setText("status-title", title);
  setText("status-text", text);
  // A prompt on a phone cannot be called back; a payment that is unsent, or waiting at the bank, can.
  element("cancel").hidden = latest?.state !== "saved" && latest?.payment?.status !== "requires_action";
  element("tampering").hidden = !latest?.payment;
  setText("pay", !latest || latest.state === "failed" ? "Pay ZMW 150.00" : "Try to pay again");
  score("keys", entries.length, "Key made", "Keys made");
  const requests = entries.reduce((sum, { attempts }) => sum + (attempts.at(-1)?.number ?? 0), 0);
  score("requests", requests, "Request sent", "Requests sent");
  element("log").replaceChildren(...entries.toReversed().map(story));
}

/** @param {GatewayRecord} record */
export function showGateway(record) {
  const latest = record.charges.toSorted((a, b) => Date.parse(a.created_at) - Date.parse(b.created_at)).at(-1);
  const [title, text] = describeHandset(latest);
  element("handset").dataset.ringing = String(latest?.status === "pending");
  setText("handset-title", title);
  setText("handset-text", text);
  const standing = record.charges.filter(({ status }) => status === "pending" || status === "succeeded");
  score("charges", standing.length, "Gateway charge", "Gateway charges");
  setText("charges-note", describeCharges(record));
}

/** @param {unknown} error nothing, to clear it */
export function showError(error) {
  setText("error", error instanceof Error ? error.message : "");
  element("error").hidden = !error;
}

/** @param {string} id @param {number} count @param {string} one @param {string} many */
function score(id, count, one, many) {
  setText(id, count);
  setText(`${id}-label`, count === 1 ? one : many);
}

/** @param {Entry} entry */
function story({ key, state, attempts, payment }) {
  const lines = attempts.slice(-SHOWN_ATTEMPTS).map((attempt) => {
    const underWay = state === "sending" && attempt === attempts.at(-1);
    return line(`Attempt ${attempt.number}`, describeAttempt(attempt, underWay), attempt.at);
  });
  if (payment) lines.push(line("Payment", describePayment(payment), Date.parse(payment.updated_at)));
  const heading = attempts.length > 0 ? "Idempotency key" : "Idempotency key, not sent";
  return make("article", make("h3", heading), make("code", key), make("ol", ...lines));
}

/** @param {string} label @param {[string, Tone]} outcome @param {number} at */
function line(label, [text, tone], at) {
  const badge = make("span", text);
  badge.dataset.tone = tone;
  return make("li", make("span", label), badge, make("time", clock.format(at)));
}

/** @param {string} tag @param {(Node | string)[]} children */
function make(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}
