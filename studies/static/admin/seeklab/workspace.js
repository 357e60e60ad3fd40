// An entry with data-depends="name" is shown only while that field has one of its data-values.
function showWhatApplies() {
  for (const entry of document.querySelectorAll("[data-depends]")) {
    const { value } = entry.closest("form").elements[entry.dataset.depends];
    entry.hidden = !entry.dataset.values.split(" ").includes(value);
  }
}
document.addEventListener("change", showWhatApplies);
addEventListener("pageshow", showWhatApplies);
showWhatApplies();

document.addEventListener("click", (event) => {
  const question = event.target.closest("[data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
