// After a withdrawal, unsent answers and events must not stay behind in the browser.
import { localStore } from "./outbox.js";

const scope = `seeklab:${document.querySelector("[data-forget]").dataset.forget}:`;
localStore.keys().filter((key) => key.startsWith(scope)).forEach(localStore.remove);
