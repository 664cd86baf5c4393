// Builds elements. Text only ever goes in as text nodes, so no name can become markup.

import { icon } from "./icons.js";

/**
 * `h("a.button", {href, onclick}, "Open")`. The properties may be left out. Those with a hyphen
 * are attributes, or CSS variables if they start with two. Children may be nested arrays, in
 * which null, undefined and false are skipped.
 */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (children[0]?.constructor === Object) set(element, children.shift());
  element.append(...nodes(children));
  return element;
}

export function set(element, properties) {
  for (const [name, value] of Object.entries(properties)) {
    if (value === null || value === undefined) continue;
    if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (name.includes("-")) element.setAttribute(name, value);
    else element[name] = value;
  }
  return element;
}

/** Replaces the children. If one of them had the focus, its successor gets it. */
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement;
  parent.replaceChildren(...nodes(children));
  if (focused && focused !== document.activeElement) {
    const name = (element) => element.ariaLabel ?? element.textContent;
    const same = [...parent.querySelectorAll(`${focused.localName}:not(:disabled)`)];
    const heir = same.find((each) => name(each) === name(focused)) ?? parent.closest("[tabindex]");
    heir?.focus({ preventScroll: true });
  }
  return parent;
}

/**
 * A button that shows itself busy, and takes no second press, until `action` has settled.
 * `kind` is a class of controls.css; `icon` hides the label. `key` presses it: see keys.js.
 */
export function button(label, action, { icon: symbol, kind, key, ...properties } = {}) {
  const named = kind === "icon" && {
    title: key ? `${label} (${keyName(key)})` : label,
    "aria-label": label,
  };
  const element = h(
    `button.button${kind ? `.${kind}` : ""}`,
    { type: "button", "aria-keyshortcuts": key, ...named, ...properties },
    symbol && icon(symbol),
    !named && [label, key && kbd(key)],
  );
  element.onclick = () => whileBusy(element, action);
  return element;
}

/** A form whose submit button is busy until `action` has settled. */
export function form(selector, action, ...children) {
  const element = h(`form${selector}`, ...children);
  element.onsubmit = (event) => {
    event.preventDefault();
    whileBusy(element.querySelector("[type=submit]"), action);
  };
  return element;
}

export const submit = (label) => h("button.button.primary", { type: "submit" }, label);

export const kbd = (key) => h("kbd", { "aria-hidden": true }, keyName(key));

const keyName = (key) => ({ ArrowLeft: "←", ArrowRight: "→", Escape: "Esc" })[key] ?? key;

async function whileBusy(element, action) {
  if (element.ariaBusy) return;
  element.ariaBusy = "true";
  try {
    await action();
  } finally {
    element.ariaBusy = null;
  }
}

const nodes = (children) => children.flat(Infinity).filter((child) => (child ?? false) !== false);
