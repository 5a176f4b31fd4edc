export { PayonceError } from "./api.js";
export { sendInBackground } from "./background.js";
export { openOutbox } from "./outbox.js";
