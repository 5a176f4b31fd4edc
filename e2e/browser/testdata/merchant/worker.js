import options from "./options.js";
import { sendInBackground } from "./src/index.js";

sendInBackground(self, options);
