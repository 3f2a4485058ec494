// Keys and the theme. Everything else is links and forms, and works without this.

const page = document.documentElement;
if (localStorage.theme) page.dataset.theme = localStorage.theme;

addEventListener("click", ({ target }) => {
  if (target.closest("[data-back]")) history.back();
  if (target.closest("[data-theme-switch]")) {
    const dark = page.dataset.theme ? page.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    page.dataset.theme = localStorage.theme = dark ? "light" : "dark";
  }
});

addEventListener("toggle", ({ target }) => target.open && target.querySelector("[name=text]")?.focus(), true);

// A page decides once: a second key, pressed before the next item shows, must not land on this one.
addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (page.ariaBusy) event.preventDefault();
  page.ariaBusy = "true";
});
addEventListener("pageshow", () => (page.ariaBusy = null));

let prefix = "";
addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.key === "Shift") return;
  if (event.target.matches("input, textarea, select")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  if (document.querySelector(":popover-open") && event.key !== "?") return;
  const keys = prefix + (event.key.length === 1 ? event.key.toLowerCase() : event.key);
  prefix = keys === "g" ? "g " : "";
  const find = (wanted) => document.querySelector(`[data-key="${CSS.escape(wanted)}"]`);
  const control = find(keys) ?? (keys === "/" ? find("g f") : null);
  if (!control) return;
  event.preventDefault();
  if (control.matches("input")) control.select();
  else control.click();
});
