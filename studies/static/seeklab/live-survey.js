// The one question. Styles are set from script, which a site's content security policy allows.

import { localStore } from "./outbox.js";

const DELAY = 3000;
const REST = 30 * 24 * 3600 * 1000;
const BOX = `position:fixed;z-index:2147483647;right:16px;bottom:16px;max-width:min(480px,80vw);
  padding:14px 16px;border:1px solid #8894a1;border-radius:8px;background:#fff;color:#1b242e;
  font:15px/1.4 system-ui,sans-serif;box-shadow:0 4px 16px #0003`;
const BUTTON = `margin:8px 6px 0 0;padding:7px 10px;border:1px solid #56606b;border-radius:6px;
  background:#fff;color:inherit;font:inherit;cursor:pointer`;
let timer;

function element(name, text, style) {
  const made = document.createElement(name);
  made.textContent = text;
  made.style.cssText = style;
  return made;
}

/** `about` is the title of a clicked result. Only "did you know this" is asked about one. */
export function offerSurvey(survey, key, about, answer, signal) {
  if ((survey.question === "known") !== Boolean(about)) return;
  clearTimeout(timer);
  timer = setTimeout(() => {
    const asked = localStore.get("seeklab:asked") ?? {};
    const resting = Object.values(asked).some((time) => Date.now() - time < REST);
    if (signal.aborted || document.hidden || key in asked || resting) return;
    if (localStore.set("seeklab:asked", { ...asked, [key]: Date.now() })) show();
  }, DELAY);

  function show() {
    const box = element("aside", "", BOX);
    box.id = "seeklab-survey";
    box.ariaLabel = survey.text;
    box.lang = survey.language;
    if (about) box.append(element("div", about, "font-weight:600"));
    // Screen readers announce a change to a live region, not one that arrives filled.
    const question = box.appendChild(element("div", "", "min-height:1.4em"));
    question.role = "status";
    setTimeout(() => (question.textContent = survey.text), 100);
    let before;
    box.addEventListener("focusin", ({ relatedTarget }) => box.contains(relatedTarget) || (before = relatedTarget));
    const close = () => (box.remove(), before?.focus({ preventScroll: true }));
    for (const [value, label] of [...survey.choices, [null, survey.dismiss]]) {
      const button = element("button", label, BUTTON + (value === null ? ";border:0" : ""));
      button.onclick = () => (close(), value === null || answer(value));
      box.append(button);
    }
    box.addEventListener("keydown", (press) => press.key === "Escape" && close());
    signal.addEventListener("abort", () => box.remove());
    document.body.append(box);
  }
}
