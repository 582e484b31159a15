// A time of day belongs only to the schedules that have one.
const schedule = document.getElementById("schedule");
if (schedule) {
  const time = document.getElementById("time").closest(".field");
  const showTime = () => (time.hidden = !["daily", "weekdays", "weekly"].includes(schedule.value));
  schedule.addEventListener("change", showTime);
  showTime();
}

// The frame takes no clicks itself: Safari gives no events in a frame without scripts. It is made as tall as its page,
// and the stage around it scrolls and finds what lies under the pointer.
function startPicker(stage) {
  const frame = stage.querySelector("iframe");
  const page = frame.contentDocument;
  const tree = document.getElementById("tree");
  const form = document.getElementById("picked");
  const widen = document.getElementById("widen");
  const textOf = (element) => element.textContent.replace(/\s+/g, " ").trim();
  const cut = (text, length) => (text.length > length ? `${text.slice(0, length)}…` : text);
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  let chosen;

  function mark(name, element) {
    page.querySelector(`.${name}`)?.classList.remove(name);
    element?.classList.add(name);
  }

  function choose(element) {
    if (!element?.dataset.number) return;
    mark("chosen", (chosen = element));
    form.elements.number.value = element.dataset.number;
    form.querySelector("output").textContent = cut(textOf(element), 70) || `<${element.dataset.tag}>`;
    widen.hidden = false;
    document.getElementById("done").hidden = true; // it would drop the selection
    for (const button of tree.querySelectorAll("[aria-pressed]")) {
      button.setAttribute("aria-pressed", button.value === element.dataset.number);
    }
  }

  function under(event) {
    const box = frame.getBoundingClientRect();
    return page.elementFromPoint(event.clientX - box.left, event.clientY - box.top)?.closest("[data-number]");
  }

  const partsOf = (element) => [...element.children].filter(textOf);

  // An element that only wraps another is passed over, and a branch is built when it is first opened.
  function branch(parent) {
    const list = make("ul");
    for (let element of partsOf(parent)) {
      while (partsOf(element).length === 1 && textOf(partsOf(element)[0]) === textOf(element)) [element] = partsOf(element);
      const item = list.appendChild(make("li"));
      const text = cut(textOf(element), 36);
      if (partsOf(element).length) {
        const toggle = item.appendChild(make("button", { ariaExpanded: "false", ariaLabel: `${tree.dataset.open} ${text}` }));
        toggle.addEventListener("click", () => {
          const isOpen = toggle.ariaExpanded === "true";
          (item.querySelector("ul") ?? item.appendChild(branch(element))).hidden = isOpen;
          toggle.ariaExpanded = !isOpen;
        });
      }
      const button = item.appendChild(make("button", { value: element.dataset.number, ariaPressed: "false" }));
      button.append(make("code", { textContent: element.dataset.tag }), ` ${text}`);
      button.addEventListener("click", () => {
        choose(element);
        form.querySelector("[name=role]:checked")?.focus();
      });
    }
    return list;
  }

  const fit = () => stage.hidden || (frame.style.height = `${Math.max(page.body.scrollHeight, stage.clientHeight)}px`);
  fit();
  window.addEventListener("resize", fit);
  stage.addEventListener("mousemove", (event) => mark("hovered", under(event)));
  stage.addEventListener("mouseleave", () => mark("hovered"));
  stage.addEventListener("click", (event) => choose(under(event)));
  widen.addEventListener("click", () => choose(chosen.parentElement));
  for (const view of document.querySelectorAll("[data-view]")) {
    view.addEventListener("click", () => {
      for (const other of document.querySelectorAll("[data-view]")) {
        other.ariaPressed = other === view;
        document.getElementById(other.dataset.view).hidden = other !== view;
      }
      fit();
    });
  }
  tree.append(branch(page.body.firstElementChild ?? page.body));
  choose(page.querySelector(`[data-number="${Number(form.elements.number.value)}"]`));
  const shown = chosen ?? page.querySelector(".marked");
  if (shown) stage.scrollTop = shown.getBoundingClientRect().top - stage.clientHeight / 2;
  stage.dataset.ready = "";
}

const stage = document.getElementById("stage");
if (stage) window.addEventListener("load", () => startPicker(stage));
