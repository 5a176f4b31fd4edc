import options from "./options.js";
import { openOutbox } from "./src/index.js";

const outbox = await openOutbox(options);
const refresh = async () => {
  const entries = await outbox.list();
  document.querySelector("output").textContent = `[${entries.map(({ state }) => state)}]`;
};
outbox.subscribe(refresh);
globalThis.outbox = outbox;
await refresh();
