// Where unsent events and typed answers outlive a reload: localStorage or, if that is blocked
// or full, the tab's history entry.
import { localStore } from "./outbox.js";

const kept = { ...history.state?.kept };
let saving = null;
// Safari refuses more than 100 writes to the history in ten seconds.
let allowance = 40;
setInterval(() => (allowance = Math.min(allowance + 1, 40)), 250);

function save() {
  saving = null;
  history.replaceState({ ...history.state, kept }, "");
}

function saveSoon() {
  if (saving) return;
  saving = setTimeout(save, allowance > 0 ? 0 : 300);
  allowance = Math.max(allowance - 1, 0);
}

addEventListener("popstate", save);
addEventListener("beforeunload", () => saving && save());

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
