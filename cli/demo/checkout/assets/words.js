// What the page says, for each thing that the outbox and the gateway report.

/** @import { Attempt, Entry, Payment } from "./js/src/types.js" */
/** @typedef {{ status: string, amount: string, currency: string, phone: string, receipt: string, created_at: string }} Charge */
/** @typedef {{ charges: Charge[] }} GatewayRecord */
/** @typedef {"good" | "wait" | "bad"} Tone */

/** @type {Record<string, string>} */
const LEARNED_BY = {
  reply: "The gateway said so in its reply.",
  webhook: "The gateway's callback brought the news.",
  poll: "No callback had come, so payonce asked the gateway.",
};

/** @param {Entry | undefined} entry @param {{ offline: boolean, loseReply: boolean }} faults @returns {[string, string]} */
export function describeState(entry, { offline, loseReply }) {
  if (!entry) return ["Ready to pay", "The button stays live, so that you can tap it too often."];
  const { payment, problem } = entry;
  const reconnect = offline ? " Turn off “Go offline” to carry on." : "";
  const [bad] = problem?.errors ?? [];
  const reason = bad ? `${bad.field.replace("method.phone", "The phone number")} ${bad.message}.` : problem?.detail;
  switch (entry.state) {
    case "saved":
      return ["Saved on this device", `Nothing is charged yet. It will be sent even if you reload.${reconnect}`];
    case "sending":
      return ["Sending", "The key was saved on this device first."];
    case "pending_confirmation": {
      if (payment) return ["Pending confirmation", `payonce is finding out how it ended.${reconnect}`];
      const hint = reconnect || (loseReply ? " Turn off “Lose the reply” to let one through." : "");
      return ["Pending confirmation", `No reply came, so the same key goes again.${hint}`];
    }
    case "needs_payer":
      return ["Waiting for you", `Answer the prompt on the handset.${reconnect}`];
    case "confirmed":
      return ["Confirmed", `You paid ${payment?.currency} ${payment?.amount}. ${LEARNED_BY[payment?.resolved_by ?? ""] ?? ""}`];
    case "failed":
      return ["Not paid", `${payment?.failure?.message ?? reason ?? (payment?.status === "expired" ? "It expired." : "It was cancelled.")} Paying again makes a new key.`];
    case "needs_attention":
      return ["Needs attention", `${reason ?? "The shop must check this payment."} Ask the shop before you pay again.`];
  }
}

/** @param {Attempt} attempt @param {boolean} underWay @returns {[string, Tone]} */
export function describeAttempt({ result, status, code }, underWay) {
  if (underWay) return ["Sending", "wait"];
  if (result === "accepted") return ["201 Created", "good"];
  if (result === "replayed") return ["201 Replayed", "good"];
  return [status ? `${status} ${code}` : "No reply", result === "refused" ? "bad" : "wait"];
}

/** @param {Payment} payment @returns {[string, Tone]} */
export function describePayment({ status }) {
  if (status === "succeeded") return [status, "good"];
  return [status, status === "pending" || status === "requires_action" ? "wait" : "bad"];
}

/** @param {GatewayRecord} record */
export function describeCharges({ charges }) {
  if (charges.length === 0) return "Charges are counted by the simulated gateway, not by payonce.";
  const counts = Object.entries({ succeeded: "paid", pending: "waiting", failed: "declined", canceled: "cancelled" })
    .map(([status, word]) => ({ word, count: charges.filter((charge) => charge.status === status).length }))
    .filter(({ count }) => count > 0);
  return `By the gateway's own record: ${counts.map(({ count, word }) => `${count} ${word}`).join(", ")}.`;
}

/** @param {Charge | undefined} charge @returns {[string, string]} */
export function describeHandset(charge) {
  if (!charge) return ["No prompts", "The gateway's prompt will appear here."];
  const money = `${charge.currency} ${Number(charge.amount).toFixed(2)}`;
  if (charge.status === "pending") {
    return [`Pay ${money}?`, charge.phone ? `Mobile money prompt for ${charge.phone}` : "Your bank is checking a card payment."];
  }
  return charge.status === "succeeded" ? [`${money} paid`, `Receipt ${charge.receipt}`] : ["Not paid", "No money left your account."];
}
