// What is shown in place of content: loading, empty and failed. And passing messages.

import { Problem } from "../api/http.js";
import { button, fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { sentence } from "./words.js";

export const loading = (text = "Loading") => h("p.loading", { role: "status" }, text);

export function empty({ icon: symbol, title, text, level = "h2" }, ...actions) {
  return h(
    "div.empty",
    h("span.emblem", icon(symbol)),
    h(level, title),
    text && h("p.muted", text),
    actions.length > 0 && h("div.row", actions),
  );
}

export function failure(error, retry, level) {
  if (!(error instanceof Problem)) reportError(error);
  const look = { icon: "alert", title: "That did not work", text: sentence(error.message), level };
  return h("div.failure", { role: "alert" }, empty(look, button("Try again", retry)));
}

/** An element that shows what `load` resolves to, with the wait and any failure in its place. */
export function later(load, text) {
  const element = h("div.stack");
  const attempt = async () => {
    fill(element, loading(text));
    fill(element, await load().catch((error) => failure(error, attempt)));
  };
  attempt();
  return element;
}

export function toast(text, kind = "done") {
  const failed = kind === "error";
  const element = h(
    `p.toast.${kind}`,
    icon(failed ? "alert" : "check"),
    failed ? sentence(text) : text,
  );
  const shelf = document.querySelector("#toasts");
  shelf.querySelector(`.${kind}`)?.remove();
  shelf.append(element);
  setTimeout(() => element.remove(), failed ? 9000 : 4000);
}
