// What was typed into a screen is put back when the screen is opened anew: in the other language, after a sign-in,
// or from an error page. It is kept in this tab for that one step. Secrets and files are left out.
(() => {
  const KEY = "webclassify-typed";
  const screen = document.body.dataset.screen;
  const isChoice = (field) => ["checkbox", "radio"].includes(field.type);
  const fields = [...document.querySelectorAll("main :is(input, textarea, select)[name]")].filter(
    (field) => !["hidden", "password", "file"].includes(field.type) && !("secret" in field.dataset),
  );
  // Forms are told apart by their place on the screen, as several may have a field of one name.
  const nameOf = (field) => [[...document.forms].indexOf(field.form), field.name, isChoice(field) && field.value].join();
  const propertyOf = (field) => (isChoice(field) ? "checked" : "value");

  function keep(isSent) {
    const values = Object.fromEntries(fields.map((field) => [nameOf(field), field[propertyOf(field)]]));
    sessionStorage.setItem(KEY, JSON.stringify({ screen, values, isSent }));
  }

  function putBack(values) {
    for (const field of fields) {
      const value = values[nameOf(field)];
      if (value === undefined || value === field[propertyOf(field)]) continue;
      field[propertyOf(field)] = value;
      field.dispatchEvent(new Event("change", { bubbles: true }));
      field.closest("details")?.setAttribute("open", "");
    }
  }

  const kept = JSON.parse(sessionStorage.getItem(KEY));
  if (document.querySelector("[data-return]")) {
    // The form did not get through, and this page leads back to it.
    if (kept) sessionStorage.setItem(KEY, JSON.stringify({ ...kept, isSent: false }));
    return;
  }
  sessionStorage.removeItem(KEY);
  if (kept?.screen === screen && !kept.isSent) putBack(kept.values);
  document.addEventListener("submit", () => keep(true));
  document.querySelector("a.language").addEventListener("click", () => keep(false));
})();
