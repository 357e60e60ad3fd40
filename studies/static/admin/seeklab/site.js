// data-copy="#id" on a button copies that element's value or text.
document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const source = document.querySelector(button.dataset.copy);
  source.select?.();
  navigator.clipboard?.writeText(source.value ?? source.textContent).then(() => {
    const label = button.textContent;
    button.textContent = "✓";
    setTimeout(() => (button.textContent = label), 1200);
  });
});

// An element with an id and data-refresh="seconds" is renewed from the same address for as long
// as it has that attribute. With data-reload, the whole page is loaded again when that ends.
async function refresh(element) {
  while (element.dataset.refresh) {
    await new Promise((resume) => setTimeout(resume, element.dataset.refresh * 1000));
    if (document.hidden) continue;
    const text = await fetch(location.href).then((reply) => reply.ok && reply.text(), () => false);
    if (!text) continue;
    const fresh = new DOMParser().parseFromString(text, "text/html").getElementById(element.id);
    if (!fresh || (!fresh.dataset.refresh && "reload" in element.dataset)) return location.reload();
    element.replaceWith(fresh);
    element = fresh;
  }
}
document.querySelectorAll("[data-refresh]").forEach(refresh);
