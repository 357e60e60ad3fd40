// Where unsent events and typed answers outlive a reload: localStorage or, if that is blocked
// or full, the tab's history entry.
import { localStore } from "./outbox.js";

const kept = { ...history.state?.kept };
let saving = null;

function save() {
  saving = null;
  history.replaceState({ ...history.state, kept }, "");
}

function saveSoon() {
  // Browsers limit how often the history may be written.
  saving ??= setTimeout(save, 300);
}

addEventListener("popstate", save);
addEventListener("beforeunload", () => saving && save());
addEventListener("pagehide", () => saving && save());

export const store = {
  keys: () => [...localStore.keys(), ...Object.keys(kept)],
  get: (key) => kept[key] ?? localStore.get(key),
  set(key, value) {
    if (localStore.set(key, value)) return void delete kept[key];
    kept[key] = value;
    saveSoon();
  },
  remove(key) {
    localStore.remove(key);
    if (key in kept && delete kept[key]) saveSoon();
  },
};

export function pushHistory(state) {
  history.pushState({ ...state, kept }, "");
}
