// What the server said about the running task, and asking it for more.
import { path } from "./log.js";

export const $ = (selector) => document.querySelector(selector);
export const state = JSON.parse($("#state").textContent);
export const words = $("#words").dataset;

export function tell(text, { quietly = false } = {}) {
  $("#status").textContent = text;
  $("#status").className = quietly || !text ? "visually-hidden" : "alert alert-warning";
}

/** The server's JSON. Once the task is over there, the page is loaded again to follow it. */
export async function ask(address, options = {}) {
  const reply = await fetch(path + address, { signal: AbortSignal.timeout(30000), ...options });
  if (reply.status === 409 || reply.status === 410) {
    location.reload();
    return new Promise(() => {});
  }
  if (!reply.ok) throw new Error(reply.statusText);
  return reply.json();
}
