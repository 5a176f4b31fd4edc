import assert from "node:assert/strict";
import { test } from "node:test";
import { PayonceError, sendInBackground } from "../src/index.js";
import { Store } from "../src/store.js";
import { cart, created, cut, hang, json, payment, problem, reaches, read, replayed, serve, until } from "./server.js";

const offline = { isOnline: () => false };

test("the key is on disk before the first request, and the token never is", async (t) => {
  const { open, options, requests } = await serve(t, hang);
  const store = await Store.open(String(options.name));
  let savedAtFetch = "";
  const outbox = await open({
    fetch: async (...request) => {
      savedAtFetch = JSON.stringify(await store.list());
      return fetch(...request);
    },
  });
  const { key } = await outbox.pay(cart);
  await until(() => requests.length);

  assert.match(savedAtFetch, new RegExp(`"key":"${key}".*"result":"unanswered"`));
  assert.doesNotMatch(savedAtFetch, /ct_/);
});

test("nothing is sent when the key cannot be saved", async (t) => {
  const { open, requests } = await serve(t, created());
  const outbox = await open();
  t.mock.method(IDBObjectStore.prototype, "put", () => {
    throw new DOMException("The disk is full.", "QuotaExceededError");
  });
  await assert.rejects(outbox.pay(cart), { name: "QuotaExceededError" });
  assert.deepEqual([await outbox.list(), requests], [[], []]);
});

test("taps in two tabs, however they spell the cart, share one key", async (t) => {
  const { open } = await serve(t);
  const [one, two] = [await open(offline), await open(offline)];
  const taps = await Promise.all([
    one.pay(cart),
    one.pay(cart),
    two.pay({ method: { phone: "260 96 123 4567", type: "mobile_money" }, currency: "zmw", amount: "150", order_id: "order-1" }),
  ]);
  assert.equal(new Set(taps.map(({ key }) => key)).size, 1);
  assert.equal(new Set(taps.map(({ request }) => request.expires_at)).size, 1);
});

test("a tap on a paid order shows that payment, and one after a failure makes a new key", async (t) => {
  const outbox = await (await serve(t, created({ status: "failed" }), created())).open();
  const failed = await outbox.outcome((await outbox.pay(cart)).key);
  const paid = await outbox.outcome((await outbox.pay(cart)).key);
  const again = await outbox.pay({ ...cart, method: { type: "card", token: "pm_1" } });

  assert.notEqual(paid.key, failed.key);
  assert.deepEqual([again.key, again.state], [paid.key, "confirmed"]);
});

test("a changed cart gets a new key, and the old one is never sent", async (t) => {
  const { open, requests } = await serve(t, created());
  let online = false;
  const outbox = await open({ isOnline: () => online, backoffMs: 60_000 });
  const old = await outbox.pay(cart);
  const changed = await outbox.pay({ ...cart, amount: "1500" });
  online = true;
  await outbox.resume();
  await outbox.outcome(changed.key);

  assert.deepEqual(requests.map(({ headers }) => headers["idempotency-key"]), [changed.key]);
  assert.deepEqual((await outbox.list("order-1")).map(({ key, state }) => [key, state]), [
    [old.key, "failed"],
    [changed.key, "confirmed"],
  ]);
});

for (const [host, type] of /** @type {const} */ ([["window", "online"], ["document", "visibilitychange"]])) {
  test(`${type} sends at once, without waiting out the pause`, async (t) => {
    const page = { window: new EventTarget(), document: new EventTarget() };
    Object.assign(globalThis, { document: page.document, addEventListener: page.window.addEventListener.bind(page.window) });
    t.after(() => Object.assign(globalThis, { document: undefined, addEventListener: undefined }));
    const outbox = await (await serve(t, cut, created())).open({ backoffMs: 60_000 });
    const { key } = await outbox.pay(cart);
    await reaches(outbox, key, "pending_confirmation");

    page[host].dispatchEvent(new Event(type));
    await reaches(outbox, key, "confirmed");
  });
}

test("a page closed in mid-request resumes with the same key", async (t) => {
  const { open, requests } = await serve(t, hang, replayed(), read());
  const first = await open();
  const { key } = await first.pay(cart);
  await until(() => requests.length);
  const abandoned = assert.rejects(first.outcome(key), { name: "AbortError" });
  await first.close();
  await abandoned;

  assert.equal((await (await open()).outcome(key)).state, "confirmed");
  assert.equal(requests[1]?.headers["idempotency-key"], key);
});

test("a second tab hears of changes and takes over from one that closes", async (t) => {
  const { open } = await serve(t, created());
  const [one, two] = [await open(offline), await open({ timeoutMs: 500 })];
  const heard = new Promise((resolve) => two.subscribe(resolve));
  const { key } = await one.pay(cart);
  assert.equal((await heard).key, key);
  await one.close();
  await reaches(two, key, "confirmed");
});

test("a payment queued past its expiry is never sent", async (t) => {
  const { open, requests } = await serve(t, created());
  const first = await open(offline);
  const { key } = await first.pay(cart);
  await first.close();
  const later = Date.now() + 2 * 24 * 3_600_000;
  t.mock.method(Date, "now", () => later);

  const entry = await (await open()).outcome(key);
  assert.deepEqual([entry.state, entry.problem?.code, requests.length], ["failed", "request_expired", 0]);
});

test("a cancel while the token is on its way stops the send", async (t) => {
  const { open, requests } = await serve(t, created());
  /** @type {((token: string) => void) | undefined} */
  let deliver;
  const outbox = await open({ getToken: () => new Promise((resolve) => (deliver = resolve)) });
  const { key } = await outbox.pay(cart);
  await until(() => deliver);
  await outbox.cancel(key);
  deliver?.("ct_1");
  await new Promise((resolve) => outbox.subscribe(resolve));
  assert.deepEqual([(await outbox.get(key))?.attempts, requests], [[], []]);
});

test("a cancel after a lost reply looks the payment up and does not resend it", async (t) => {
  const { open, requests } = await serve(t, cut, json(200, { data: [payment({})] }), read());
  const outbox = await open({ backoffMs: 60_000 });
  const { key } = await outbox.pay(cart);
  await reaches(outbox, key, "pending_confirmation");

  assert.equal((await outbox.cancel(key)).state, "pending_confirmation");
  assert.equal((await outbox.outcome(key)).state, "confirmed");
  assert.equal(requests[1]?.url, `/v1/payment_intents?idempotency_key=${key}`);
  assert.equal(requests.filter(({ method }) => method === "POST").length, 1);
});

test("a withdrawn payment that never arrived fails only once payonce says it cannot", async (t) => {
  const afterExpiry = { Date: new Date(Date.now() + 3_600_000).toUTCString() };
  const nothing = { data: [] };
  const { open, requests } = await serve(
    t, cut, json(200, nothing), json(200, nothing, afterExpiry), problem(422, "request_expired"),
  );
  const outbox = await open({ backoffMs: 60_000 });
  const { key } = await outbox.pay(cart);
  await reaches(outbox, key, "pending_confirmation");
  await outbox.cancel(key);
  await until(() => requests.length === 2);
  await assert.rejects(outbox.forget(key), PayonceError);
  await outbox.resume();

  assert.equal((await outbox.outcome(key)).state, "failed");
  assert.deepEqual(requests.map(({ method }) => method), ["POST", "GET", "GET", "POST"]);
});

test("cancel reports payonce's refusal, then its consent", async (t) => {
  const cancels = [problem(409, "not_cancelable"), read({ status: "canceled" })];
  const { open } = await serve(t, created({ status: "requires_action" }), ...cancels);
  const outbox = await open({ fetch: (url, init) => (init?.method === "GET" ? new Promise(() => {}) : fetch(url, init)) });
  const { key } = await outbox.pay(cart);
  await reaches(outbox, key, "needs_payer");

  await assert.rejects(outbox.cancel(key), (error) => error instanceof PayonceError && error.problem.code === "not_cancelable");
  assert.equal((await outbox.cancel(key)).state, "failed");
});

test("Background Sync fails until every payment is delivered", async (t) => {
  const { open, options } = await serve(t, cut, created());
  const page = await open(offline);
  const { key } = await page.pay(cart);
  const worker = new EventTarget();
  sendInBackground(worker, options);
  const sync = () =>
    new Promise((waitUntil) => worker.dispatchEvent(Object.assign(new Event("sync"), { tag: `payonce:${options.name}`, waitUntil })));

  await assert.rejects(sync(), /not delivered/);
  await sync();
  assert.equal((await page.outcome(key)).state, "confirmed");
});

test("ended entries go after 30 days, and those in doubt stay", async (t) => {
  const { open } = await serve(t, created(), cut, problem(403, "forbidden"));
  const first = await open();
  await first.outcome((await first.pay(cart)).key);
  const doubtful = await first.outcome((await first.pay({ ...cart, order_id: "order-2" })).key);
  const later = Date.now() + 31 * 24 * 3_600_000;
  t.mock.method(Date, "now", () => later);
  assert.deepEqual((await (await open()).list()).map(({ key }) => key), [doubtful.key]);
});

test("a bad request is refused by name and not saved", async (t) => {
  const outbox = await (await serve(t)).open();
  /** @type {[object, RegExp][]} */
  const cases = [
    [{ amount: 150 }, /amount must be a string/],
    [{ order_id: "" }, /order_id/],
    [{ method: undefined }, /method/],
    [{ method: { type: "card", token: "4242 4242 4242 4242" } }, /card number/],
    [{ expires_at: "2999-01-01T00:00:00Z" }, /23 hours/],
    [{ expires_at: "soon" }, /valid time/],
  ];
  for (const [fields, message] of cases) await assert.rejects(outbox.pay({ ...cart, ...fields }), message);
  assert.deepEqual(await outbox.list(), []);
});
