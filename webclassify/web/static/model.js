// A key presses the control that names it in aria-keyshortcuts. Only the first counts until the next page is shown,
// or a fast second key would answer for a page that was never read.
let answered = false;
window.addEventListener("pageshow", () => (answered = false));
document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.altKey || event.metaKey) return;
  if (event.target.closest(event.key === "Enter" ? "a, button, input, select, textarea" : "input, select, textarea")) return;
  const key = event.code.match(/^Digit(\d)$/)?.[1] ?? event.key; // some keyboards need Shift for digits
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
  if (!control || answered) return;
  event.preventDefault();
  answered = true;
  control.click();
});

// Once the work has ended, a link with data-follow is taken in place of the progress page.
function follow() {
  const link = document.querySelector("a[data-follow]");
  if (link) location.replace(link.href);
}
new MutationObserver(follow).observe(document.querySelector("main"), { childList: true });
follow();
