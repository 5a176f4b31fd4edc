/** @import { Row } from "./row.js" */

/** The outbox's rows in IndexedDB. Tabs share it, so every change is one read-and-write transaction. */
export class Store {
  #db;

  /** @param {IDBDatabase} db */
  constructor(db) {
    this.#db = db;
  }

  /** @param {string} name */
  static async open(name) {
    const opening = indexedDB.open(name, 1);
    opening.onupgradeneeded = () =>
      opening.result.createObjectStore("payments", { keyPath: "key" }).createIndex("order", "request.order_id");
    return new Store(await result(opening));
  }

  /** @param {string} key @returns {Promise<Row | undefined>} */
  async get(key) {
    return result(this.#db.transaction("payments").objectStore("payments").get(key));
  }

  /** @param {string} [orderId] */
  async list(orderId) {
    return ofOrder(this.#db.transaction("payments").objectStore("payments"), orderId);
  }

  /** Changes a row in place, if it still exists.
   * @param {string} key @param {(row: Row) => void} change @returns {Promise<Row | undefined>} */
  update(key, change) {
    return this.#write(async (rows) => {
      const row = await result(rows.get(key));
      if (!row) return undefined;
      change(row);
      rows.put(row);
      return row;
    });
  }

  /** Saves the rows that `decide` returns, with no other tab writing between the read and the write.
   * @param {string} orderId @param {(rows: Row[]) => Row[]} decide */
  updateOrder(orderId, decide) {
    return this.#write(async (rows) => {
      const changed = decide(await ofOrder(rows, orderId));
      for (const row of changed) rows.put(row);
      return changed;
    });
  }

  /** @param {string} key */
  async delete(key) {
    await this.#write((rows) => result(rows.delete(key)));
  }

  close() {
    this.#db.close();
  }

  /** Resolves after the commit is on disk: a key lost with the battery would be made again, differently.
   * @template T @param {(rows: IDBObjectStore) => Promise<T>} work */
  async #write(work) {
    const transaction = this.#db.transaction("payments", "readwrite", { durability: "strict" });
    const committed = new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
    const [value] = await Promise.all([work(transaction.objectStore("payments")), committed]);
    return value;
  }
}

/** @param {IDBObjectStore} rows @param {string} [orderId] */
async function ofOrder(rows, orderId) {
  /** @type {Row[]} */
  const found = await result(rows.index("order").getAll(orderId));
  return found.sort((a, b) => (orderId ? 0 : a.savedAt - b.savedAt) || a.sequence - b.sequence);
}

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
function result(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}
