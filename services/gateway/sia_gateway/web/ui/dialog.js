// Modal questions.

import { button, h } from "./dom.js";

/** `content` gets a function that closes with an answer. Dismissing resolves to undefined. */
export function ask(title, content) {
  return new Promise((resolve) => {
    const answer = (value) => {
      dialog.close();
      dialog.remove();
      resolve(value);
    };
    const close = button("Close", () => answer(), { icon: "cross", kind: "icon" });
    const dialog = h(
      "dialog",
      { "aria-label": title, closedBy: "any", onclose: () => answer() },
      h("h2", title),
      content(answer),
      close,
    );
    document.body.append(dialog);
    dialog.showModal();
  });
}

export const confirmed = (title, text, action) =>
  ask(title, (answer) => [
    h("p.muted", text),
    h(
      "div.row.end",
      button("Cancel", () => answer()),
      button(action, () => answer(true), { kind: "danger" }),
    ),
  ]);

addEventListener("hashchange", () => document.querySelector("dialog")?.close());
