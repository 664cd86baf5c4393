// Shows the view that the address names.
//
// A view is an async function from {collection, params, signal} to its elements. `signal` aborts
// when the visitor leaves it. A Problem that nobody catches becomes a message on the page.

import { current, go, link } from "./address.js";
import { collections } from "./api/collections.js";
import { Problem } from "./api/http.js";
import { drawShell } from "./shell.js";
import { h } from "./ui/dom.js";
import { acceptDrops } from "./ui/drop.js";
import { acceptKeys } from "./ui/keys.js";
import { empty, failure, loading, toast } from "./ui/states.js";
import { annotate, annotateDropped } from "./views/annotate.js";
import { collectionList } from "./views/collections.js";
import { grid } from "./views/grid.js";
import { groups } from "./views/groups.js";
import { knowledge } from "./views/knowledge.js";
import { learn } from "./views/learn.js";
import { photo } from "./views/photo.js";
import { report } from "./views/report.js";
import { review } from "./views/review.js";
import { search } from "./views/search.js";
import { status } from "./views/status.js";
import { unlock } from "./views/unlock.js";

const IN_A_COLLECTION = new Map(
  Object.entries({ annotate, photo, review, grid, groups, knowledge, search, report, learn }),
);
const GENERAL = new Map(Object.entries({ collections: collectionList, new: learn, status }));

const main = document.querySelector("main");
let visit;

async function show() {
  const arriving = !visit;
  visit?.abort();
  const { signal } = (visit = new AbortController());
  main.replaceChildren(loading());
  const content = await render(current(), signal).catch((error) =>
    error.status === 401 ? unlock() : failure(error, show, "h1"),
  );
  if (signal.aborted) return;
  main.replaceChildren(h("div.view", content));
  document.title = `${main.querySelector("h1")?.textContent ?? "Loading"} · SIA`;
  scrollTo(0, 0);
  (main.querySelector("[autofocus]") ?? (arriving ? null : main))?.focus({ preventScroll: true });
}

async function render({ view, name, params }, signal) {
  await collections.load();
  if (signal.aborted) return;
  if (IN_A_COLLECTION.has(view) && name) collections.choose(name);
  drawShell();
  if (GENERAL.has(view)) return GENERAL.get(view)({ params, signal });
  if (!IN_A_COLLECTION.has(view)) return lost("There is no such page");
  if (!name) {
    const usual = collections.chosen?.name;
    return go(usual ? link(view, usual, params) : link("collections"), { replace: true });
  }
  const collection = collections.find(name);
  if (!collection) return lost(`There is no collection called ${name}`);
  return IN_A_COLLECTION.get(view)({ collection, params, signal });
}

function lost(title) {
  const way = h("a.button", { href: link("collections") }, "See the collections");
  return empty({ icon: "search", title, level: "h1" }, way);
}

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Problem)) return;
  event.preventDefault();
  if (event.reason.status === 401) show();
  else toast(event.reason.message, "error");
});
addEventListener("hashchange", show);
document.querySelector("#skip").onclick = (event) => {
  event.preventDefault();
  main.focus();
};
acceptKeys();
acceptDrops(annotateDropped);
show();
