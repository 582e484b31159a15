// On a phone the filters start folded, so that the first results are in view.
const filters = document.querySelector(".filters");
if (filters && matchMedia("(max-width: 760px)").matches && !filters.querySelector("[aria-invalid]")) filters.open = false;

for (const menu of document.querySelectorAll(".menu")) {
  document.addEventListener("click", (event) => menu.firstElementChild.contains(event.target) || (menu.open = false));
  menu.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    menu.open = false;
    menu.firstElementChild.focus();
  });
}
