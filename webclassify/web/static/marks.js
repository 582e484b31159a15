// Once a person is at the rows they are no longer refreshed, or another might move under the finger.
for (const kind of ["pointermove", "pointerdown", "focusin"]) {
  document.addEventListener(kind, (event) => event.target.closest?.("#marks")?.removeAttribute("data-live"));
}
