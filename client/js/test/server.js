// A scripted stand-in for payonce, for replies that the real one gives only under faults.

/** @import { Entry, Options, Outbox, Payment, PaymentRequest, State } from "../src/types.js" */
/** @import { TestContext } from "node:test" */
/** @typedef {(response: import("node:http").ServerResponse) => void} Answer */
import "fake-indexeddb/auto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { openOutbox } from "../src/index.js";

/** @type {PaymentRequest} */
export const cart = {
  order_id: "order-1",
  amount: "150.00",
  currency: "ZMW",
  method: { type: "mobile_money", phone: "+260961234567" },
};

/** @param {number} status @param {unknown} body @param {Record<string, string>} [headers] @returns {Answer} */
export const json = (status, body, headers) => (response) =>
  response.writeHead(status, headers).end(JSON.stringify(body));

/** @param {Partial<Payment>} fields */
export const payment = (fields) => ({ id: "pay_1", status: "succeeded", version: 2, status_token: "st_1", ...fields });

/** @param {Partial<Payment>} [fields] */
export const created = (fields = {}) => json(201, payment(fields));

/** @param {Partial<Payment>} [fields] */
export const replayed = (fields = {}) => json(201, payment(fields), { "Idempotent-Replayed": "true" });

/** @param {Partial<Payment>} [fields] */
export const read = (fields = {}) => json(200, payment({ version: 3, ...fields }));

/** @param {number} status @param {string} code @param {Record<string, string>} [headers] */
export const problem = (status, code, headers) => json(status, { status, code, detail: code }, headers);

/** @type {Answer} */
export const cut = (response) => response.destroy();

/** @type {Answer} */
export const hang = () => {};

/** Serves the answers in order, then leaves requests hanging.
 * @param {TestContext} t @param {Answer[]} answers */
export async function serve(t, ...answers) {
  /** @type {{ method?: string, url?: string, headers: import("node:http").IncomingHttpHeaders, body: string, at: number }[]} */
  const requests = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    requests.push({ method, url, headers, body: await text(request), at: Date.now() });
    answers.shift()?.(response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  let tokens = 0;
  /** @type {Options} */
  const options = {
    baseUrl: `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`,
    getToken: () => `ct_${++tokens}`,
    name: crypto.randomUUID(),
    backoffMs: 2,
  };
  /** @type {Outbox[]} */
  const tabs = [];
  t.after(async () => {
    await Promise.all(tabs.map((tab) => tab.close()));
    server.close().closeAllConnections();
  });
  /** @param {Partial<Options>} [overrides] */
  const open = async (overrides) => {
    const tab = await openOutbox({ ...options, ...overrides });
    tabs.push(tab);
    return tab;
  };
  return { requests, answers, options, open };
}

/** @param {() => unknown} condition */
export async function until(condition) {
  const deadline = performance.now() + 10_000;
  while (!(await condition())) {
    if (performance.now() > deadline) throw new Error(`never true: ${condition}`);
    await sleep(2);
  }
}

/** @param {Outbox} outbox @param {string} key @param {State} state */
export async function reaches(outbox, key, state) {
  await until(async () => (await outbox.get(key))?.state === state);
  return /** @type {Entry} */ (await outbox.get(key));
}
