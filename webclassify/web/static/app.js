// An element with an id and data-live is replaced by its twin from the same page until the twin lacks data-live.
const REFRESH_MS = 1500;

async function refresh() {
  const live = document.querySelectorAll("[data-live]");
  if (!live.length) return;
  if (!document.hidden) {
    try {
      const reply = await fetch(location.href);
      if (reply.redirected) return location.replace(reply.url); // what the screen showed is now elsewhere
      const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
      for (const old of live) {
        const twin = fresh.getElementById(old.id);
        if (twin && !twin.isEqualNode(old)) replaceKeepingFocus(old, twin);
      }
    } catch {
      // The server may be restarting.
    }
  }
  setTimeout(refresh, REFRESH_MS);
}

function replaceKeepingFocus(old, twin) {
  const controls = (root) => [...root.querySelectorAll("a, button, summary")];
  const focused = controls(old).indexOf(document.activeElement);
  const wasOpen = [...old.querySelectorAll("details")].map((details) => details.open);
  twin.querySelectorAll("details").forEach((details, index) => (details.open = wasOpen[index] ?? details.open));
  old.replaceWith(twin);
  controls(twin)[focused]?.focus({ preventScroll: true });
}

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
  else if (event.target.method === "post") event.submitter?.setAttribute("aria-busy", "true");
});
window.addEventListener("pageshow", () =>
  document.querySelectorAll("[aria-busy]").forEach((button) => button.removeAttribute("aria-busy")),
);
document.cookie = `webclassify_zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}; path=/; max-age=31536000; samesite=lax`;

// A field's error stands under it, so focus alone may leave it below the edge of a phone's screen.
window.addEventListener("load", () => {
  const invalid = document.querySelector("[aria-invalid]");
  const error = document.getElementById(invalid?.getAttribute("aria-describedby")) ?? document.querySelector("form [role=alert]");
  for (let fold = (invalid ?? error)?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  invalid?.focus({ preventScroll: true });
  (error ?? invalid)?.scrollIntoView({ block: "center" });
});
setTimeout(refresh, REFRESH_MS);
