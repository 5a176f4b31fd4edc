/** @import { Entry } from "./js/src/types.js" */
import { openOutbox } from "./js/src/index.js";
import { element, input, setText, showError, showGateway, showOutbox } from "./view.js";

const SWITCHES = ["lose-reply", "offline", "drop-callback"];
const GATEWAY_POLL_MS = 700;

// The order and the switches are in localStorage, so that a reopened page or a second tab shares them.
const setting = (/** @type {string} */ name) => localStorage.getItem(`checkout:${name}`) ?? "";
const save = (/** @type {string} */ name, /** @type {unknown} */ value) => localStorage.setItem(`checkout:${name}`, String(value));
const isOn = (/** @type {string} */ name) => setting(name) === "true";

function startOrder() {
  const [random = 0n] = crypto.getRandomValues(new BigUint64Array(1));
  save("order", `shop-${random.toString(16).padStart(16, "0")}`);
}

/** Calls the shop's own backend.
 * @param {string} order @param {string} path @param {RequestInit} [init] */
async function shop(order, path, init) {
  const reply = await fetch(`orders/${order}/${path}`, init);
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

/** @param {{ order_id: string, signal?: AbortSignal }} order @returns {Promise<string>} */
async function getToken({ order_id, signal }) {
  return (await shop(order_id, "checkout", { method: "POST", signal })).token;
}

/** The network between this page and payonce, as the switches leave it.
 * @param {RequestInfo | URL} url @param {RequestInit} [init] */
async function unreliableFetch(url, init) {
  if (isOn("offline")) throw new TypeError("This page is offline.");
  const reply = await fetch(url, init);
  const isCreate = new Headers(init?.headers).has("Idempotency-Key");
  if (isOn("offline") || (isCreate && isOn("lose-reply"))) throw new TypeError("The reply was lost.");
  return reply;
}

if (!setting("order")) startOrder();
const outbox = await openOutbox({
  baseUrl: location.origin,
  getToken,
  fetch: unreliableFetch,
  // The demo works on loopback with no network at all, so only the switch counts.
  isOnline: () => !isOn("offline"),
}).catch((error) => {
  showError(error);
  throw error;
});

async function latest() {
  return /** @type {Entry} */ ((await outbox.list(setting("order"))).at(-1));
}

async function refreshOutbox() {
  for (const name of SWITCHES) input(name).checked = isOn(name);
  showOutbox(await outbox.list(setting("order")));
}

let gatewayReads = 0;
async function refreshGateway(path = "charges", method = "GET") {
  const read = ++gatewayReads;
  const record = await shop(setting("order"), path, { method });
  if (read !== gatewayReads) return;
  showGateway(record);
  if (record.run === setting("run")) return;
  // A restarted sandbox has forgotten the order's charges, so their count would mislead.
  const restarted = Boolean(setting("run"));
  save("run", record.run);
  if (restarted) await newOrder();
}

async function newOrder() {
  startOrder();
  setText("tamper-result", "");
  await Promise.all([refreshOutbox(), refreshGateway()]);
}

/** Runs what the person asked for, and shows why if it fails.
 * @param {string} id @param {string} type @param {() => unknown} action */
function on(id, type, action) {
  element(id).addEventListener(type, async (event) => {
    event.preventDefault();
    showError(null);
    try {
      await action();
    } catch (error) {
      showError(error);
    }
  });
}

on("payment", "submit", () => {
  setText("tamper-result", "");
  return outbox.pay({
    order_id: setting("order"),
    amount: "150.00",
    currency: "ZMW",
    description: "Coffee and honey",
    method: input("by-card").checked
      ? { type: "card", token: input("card").value }
      : { type: "mobile_money", phone: input("phone").value },
  });
});

on("cancel", "click", async () => outbox.cancel((await latest()).key));

on("new-order", "click", newOrder);

for (const answer of ["approve", "decline"]) {
  on(answer, "click", () => refreshGateway(`${answer}?drop_callback=${isOn("drop-callback")}`, "POST"));
}

for (const name of SWITCHES) {
  on(name, "change", () => {
    save(name, input(name).checked);
    return Promise.all([refreshOutbox(), outbox.resume()]);
  });
}

// The outbox never changes a key's payload, so this goes round it, as a faulty client would.
on("tamper", "click", async () => {
  const { key, request } = await latest();
  const reply = await fetch("/v1/payment_intents", {
    method: "POST",
    headers: { Authorization: `Bearer ${await getToken(request)}`, "Content-Type": "application/json", "Idempotency-Key": key },
    body: JSON.stringify({ ...request, method: { type: "mobile_money", phone: "096 765 4321" }, description: "Something else" }),
  });
  const { code = "", detail = "" } = await reply.json();
  setText("tamper-result", `${reply.status} ${code}. ${detail}`);
});

outbox.subscribe(refreshOutbox);
addEventListener("storage", refreshOutbox);
showGateway({ charges: [] });
await refreshOutbox();

for (;;) {
  if (!document.hidden) {
    await refreshGateway().catch(() => setText("charges-note", "The demo is not answering. Is it still running?"));
    input("pay").disabled = false;
  }
  await new Promise((resolve) => setTimeout(resolve, GATEWAY_POLL_MS));
}
