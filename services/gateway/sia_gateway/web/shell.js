// What surrounds every view: the collection, the navigation, running uploads and the theme.

import { current, go, link } from "./address.js";
import { collections } from "./api/collections.js";
import { apiKey } from "./api/http.js";
import { uploads } from "./api/upload.js";
import { button, fill, h } from "./ui/dom.js";
import { icon } from "./ui/icons.js";
import { number } from "./ui/words.js";

/** A section's first view is the one that its link opens. */
const SECTIONS = [
  { label: "Annotate", icon: "photo", views: ["annotate", "photo"] },
  { label: "Review", icon: "review", views: ["review", "grid", "groups"] },
  { label: "Knowledge", icon: "tree", views: ["knowledge"] },
  { label: "Search", icon: "search", views: ["search"] },
  {
    label: "Collections",
    icon: "layers",
    views: ["collections", "new", "learn", "report"],
    general: true,
  },
  { label: "Status", icon: "pulse", views: ["status"], general: true },
];

const chooser = document.querySelector("#collection");

export function drawShell() {
  const { all, chosen } = collections;
  chooser.hidden = !all.length;
  fill(
    chooser,
    all.map(({ name }) => h("option", { value: name, selected: name === chosen.name }, name)),
  );
  fill(document.querySelector("#sidebar nav"), SECTIONS.map(sectionLink));
  fill(
    document.querySelector("#preferences"),
    button("Light or dark", switchTheme, { icon: "theme", kind: "icon" }),
    h(
      "a.button.icon",
      { href: "docs", title: "API reference", "aria-label": "API reference" },
      icon("code"),
    ),
    apiKey.get() && button("Forget the API key", forgetKey, { icon: "key", kind: "icon" }),
  );
}

function sectionLink({ label, icon: symbol, views, general }) {
  const waiting = label === "Review" && collections.chosen?.unreviewed;
  return h(
    "a",
    {
      href: link(views[0], general ? "" : collections.chosen?.name),
      "aria-current": views.includes(current().view) ? "page" : null,
    },
    icon(symbol),
    h("span", label),
    waiting > 0 && h("span.count", number(waiting)),
  );
}

function drawActivity() {
  const rows = [...uploads.running].map(({ title, results, total }) =>
    h(
      "label",
      h("span", title),
      h("span.count", `${number(results.length)} / ${number(total)}`),
      h("progress", { max: total, value: results.length }),
    ),
  );
  fill(document.querySelector("#activity"), rows);
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (localStorage.getItem("theme") || system) === "dark" ? "light" : "dark";
  // Choosing the system's own theme goes back to following the system.
  localStorage.setItem("theme", next === system ? "" : next);
  applyTheme();
}

function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
}

function forgetKey() {
  apiKey.forget();
  location.reload();
}

chooser.onchange = () => {
  const { view } = current();
  const section = SECTIONS.find(({ views }) => views.includes(view));
  go(link(!section || section.general ? "report" : section.views[0], chooser.value));
};
collections.addEventListener("change", drawShell);
uploads.addEventListener("change", drawActivity);
applyTheme();
