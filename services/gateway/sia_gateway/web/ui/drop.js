// Files can be dropped or pasted anywhere on the page, or chosen with a button.

import { filesChosen, filesDropped } from "../api/files.js";
import { button, h } from "./dom.js";
import { icon } from "./icons.js";

let taker;

/** `usual` gets the files unless the view has asked for them. */
export function acceptDrops(usual) {
  const dragging = (on) => document.body.classList.toggle("dragging", on);
  const take = async (event, transfer) => {
    dragging(false);
    if (!transfer.types.includes("Files")) return;
    event.preventDefault();
    (taker ?? usual)(await filesDropped(transfer));
  };
  addEventListener("dragover", (event) => {
    if (dragging(event.dataTransfer.types.includes("Files"))) event.preventDefault();
  });
  addEventListener("dragleave", (event) => event.relatedTarget || dragging(false));
  addEventListener("drop", (event) => take(event, event.dataTransfer));
  addEventListener("paste", (event) => take(event, event.clipboardData));
}

/** Gives dropped files to `take` until `signal` aborts. */
export function onDrop(signal, take) {
  if (signal.aborted) return;
  taker = take;
  signal.addEventListener("abort", () => (taker = null));
}

/** A button that opens the file dialog. `input` holds properties of the file input. */
export function chooser(label, take, { input: properties, ...look } = {}) {
  const input = h("input", { type: "file", hidden: true, ...properties });
  input.onchange = () => {
    const files = filesChosen(input.files);
    input.value = "";
    if (files.length) take(files);
  };
  return [button(label, () => input.click(), look), input];
}

export function dropzone(title, text, ...actions) {
  return h(
    "div.dropzone",
    h("span.emblem", icon("upload")),
    h("div", h("strong", title), h("p.muted", text)),
    h("div.row", actions),
  );
}
