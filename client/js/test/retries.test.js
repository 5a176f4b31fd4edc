/** @import { Answer } from "./server.js" */
/** @import { Payment, State } from "../src/types.js" */
import assert from "node:assert/strict";
import { test } from "node:test";
import { cart, created, cut, hang, json, problem, reaches, read, replayed, serve, until } from "./server.js";

/** @type {Record<string, Answer>} */
const transient = {
  "a cut connection": cut,
  "a time-out": hang,
  "a body that stops half way": (response) => response.writeHead(201).write('{"id":'),
  "a Wi-Fi sign-in page": (response) => response.writeHead(200).end("<html>"),
  "a redirect": (response) => response.writeHead(307, { Location: "/portal" }).end(),
  "a proxy's 502": (response) => response.writeHead(502).end("Bad Gateway"),
  "an expired token": problem(401, "unauthorized"),
  408: problem(408, "request_timeout"),
  429: problem(429, "overloaded"),
  500: problem(500, "internal"),
  503: problem(503, "gateway_unavailable"),
};
for (const [name, answer] of Object.entries(transient)) {
  test(`after ${name}, the same key and bytes go again with a new token`, async (t) => {
    const { open, requests } = await serve(t, answer, created());
    const outbox = await open({ timeoutMs: answer === hang || name.includes("half") ? 700 : 10_000 });
    const { key } = await outbox.pay(cart);

    assert.equal((await outbox.outcome(key)).state, "confirmed");
    assert.deepEqual(
      requests.map(({ url, headers }) => [url, headers["idempotency-key"], headers.authorization]),
      [1, 2].map((n) => ["/v1/payment_intents", key, `Bearer ct_${n}`]),
    );
    assert.equal(requests[0]?.body, requests[1]?.body);
  });
}

/** @type {[number, string, State, State][]} */
const refusals = [
  [400, "malformed_request", "failed", "needs_attention"],
  [403, "forbidden", "failed", "needs_attention"],
  [409, "idempotency_key_reused", "needs_attention", "needs_attention"],
  [409, "order_has_payment", "needs_attention", "needs_attention"],
  [422, "invalid_request", "failed", "failed"],
  [422, "request_expired", "failed", "failed"],
];
for (const [status, code, atFirst, afterSilence] of refusals) {
  for (const [before, state] of /** @type {const} */ ([[[], atFirst], [[cut], afterSilence]])) {
    test(`${code} after ${before.length} unanswered attempts is ${state} and is not retried`, async (t) => {
      const { open, requests } = await serve(t, ...before, problem(status, code));
      const outbox = await open();
      const entry = await outbox.outcome((await outbox.pay(cart)).key);

      assert.deepEqual([entry.state, entry.problem?.code], [state, code]);
      await outbox.forget(entry.key);
      assert.equal(requests.length, before.length + 1);
    });
  }
}

/** @type {[Partial<Payment>, State][]} */
const states = [
  [{ status: "pending", pending_reason: "awaiting_payer" }, "needs_payer"],
  [{ status: "requires_action" }, "needs_payer"],
  [{ status: "pending", pending_reason: "outcome_unknown" }, "pending_confirmation"],
  [{ status: "pending", needs_review: true }, "needs_attention"],
  [{ status: "succeeded", duplicate_of: "pay_0" }, "needs_attention"],
  [{ status: "failed" }, "failed"],
  [{ status: "expired" }, "failed"],
];
for (const [fields, state] of states) {
  test(`${JSON.stringify(fields)} is ${state}`, async (t) => {
    const outbox = await (await serve(t, created(fields))).open();
    const { key } = await outbox.pay(cart);
    await until(async () => (await outbox.get(key))?.payment);
    assert.equal((await outbox.get(key))?.state, state);
  });
}

test("a replayed failure is read again before it is believed", async (t) => {
  const outbox = await (await serve(t, cut, replayed({ status: "failed" }), read())).open();
  /** @type {State[]} */
  const seen = [];
  outbox.subscribe(({ state }) => seen.push(state));
  const { attempts } = await outbox.outcome((await outbox.pay(cart)).key);

  assert.deepEqual(seen, ["saved", "sending", "pending_confirmation", "sending", "pending_confirmation", "confirmed"]);
  assert.deepEqual(attempts.map(({ result }) => result), ["unanswered", "replayed"]);
});

test("an open payment is watched through errors, with its status token while that works", async (t) => {
  const faults = [cut, json(304, undefined), problem(503, "unavailable"), problem(401, "unauthorized")];
  const { open, requests } = await serve(t, created({ status: "pending" }), ...faults, read());
  const outbox = await open();

  assert.equal((await outbox.outcome((await outbox.pay(cart)).key)).state, "confirmed");
  assert.deepEqual(
    requests.slice(1).map(({ url, headers }) => [url, headers["if-none-match"], headers.authorization]),
    ["st_1", "st_1", "st_1", "st_1", "ct_2"].map((token) => ["/v1/payment_intents/pay_1?wait=25", '"2"', `Bearer ${token}`]),
  );
});

test("Retry-After holds through taps and a restart", async (t) => {
  const { open, requests } = await serve(t, problem(429, "overloaded", { "Retry-After": "1" }), created());
  const first = await open();
  const { key } = await first.pay(cart);
  await until(async () => (await first.get(key))?.attempts[0]?.status);
  await first.pay(cart);
  await first.close();

  await (await open()).outcome(key);
  assert.ok(Number(requests[1]?.at) - Number(requests[0]?.at) >= 1000);
});

test("a 401 may answer the browser's own resend, so it is no proof that nothing was paid", async (t) => {
  const outbox = await (await serve(t, problem(401, "unauthorized"))).open({ backoffMs: 60_000 });
  const { key } = await outbox.pay(cart);
  await until(async () => (await outbox.get(key))?.attempts[0]?.status);
  assert.equal((await outbox.get(key))?.state, "pending_confirmation");
});

test("pauses between attempts grow", async (t) => {
  const { open, requests } = await serve(t, cut, cut, cut, cut, created());
  const outbox = await open({ backoffMs: 40 });
  await outbox.outcome((await outbox.pay(cart)).key);
  assert.ok(Number(requests[4]?.at) - Number(requests[3]?.at) >= 159);
});

test("a token that never comes leaves the payment saved and is asked for again", async (t) => {
  const { open, requests } = await serve(t);
  let asked = 0;
  const outbox = await open({ timeoutMs: 5, getToken: () => new Promise(() => asked++) });
  const { key } = await outbox.pay(cart);
  await until(() => asked >= 3);
  assert.deepEqual([(await outbox.get(key))?.state, requests.length], ["saved", 0]);
});

test("silence past the expiry needs attention, and the outbox keeps asking", async (t) => {
  const { open } = await serve(t, created());
  let reachable = false;
  const outbox = await open({
    lifetimeMs: 400,
    fetch: (...request) => (reachable ? fetch(...request) : Promise.reject(new TypeError("offline"))),
  });
  const { key } = await outbox.pay(cart);
  assert.equal((await outbox.outcome(key)).state, "needs_attention");
  reachable = true;
  await outbox.resume();
  await reaches(outbox, key, "confirmed");
});

test("a phone with a slow clock dates its next tap by the server's", async (t) => {
  const serverTime = Date.now() + 3 * 3_600_000;
  const { open } = await serve(t, problem(422, "request_expired", { Date: new Date(serverTime).toUTCString() }));
  const outbox = await open();
  await outbox.outcome((await outbox.pay(cart)).key);
  const lifetime = Date.parse((await outbox.pay(cart)).request.expires_at) - serverTime;
  assert.equal(Math.round(lifetime / 60_000), 15);
});
