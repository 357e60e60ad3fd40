// Going back to this page after agreeing leads to the current step, and enrols nobody twice.
// The history entry remembers that, not a cookie, so the next person to open the link starts clean.
const form = document.querySelector("#consent");
const address = new URL(location.href);

function resume() {
  if (!history.state?.visit || address.searchParams.has("resume") || "answered" in form.dataset) return;
  address.searchParams.set("resume", history.state.visit);
  location.replace(address);
}

resume();
form.querySelector("[aria-invalid]")?.focus();
addEventListener("pageshow", (event) => event.persisted && resume());
if (address.searchParams.has("resume") && !history.state?.visit) {
  // Nobody was enrolled by that visit, and its name must not travel on in a copied address.
  address.searchParams.delete("resume");
  history.replaceState(null, "", address);
}
form.addEventListener("submit", (event) => {
  if (event.submitter?.name !== "decline") history.replaceState({ visit: form.elements.visit.value }, "");
});
