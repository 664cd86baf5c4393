// A text field with a list of choices that the arrow keys move through.

import { fill, h, set } from "./dom.js";

let made = 0;

/**
 * @param {object} options
 * @param {(text: string, wanted: () => boolean) => Promise<{value, content}[]>} options.choices
 *   `wanted` turns false once the text has changed again.
 * @param {(value: any) => void} options.pick
 * @param {boolean} options.free Enter takes the text itself, unless a choice has been moved to.
 *   Otherwise the list stays open, with its first choice ready.
 */
export function combobox({ label, placeholder, choices, pick, free = false }) {
  const id = `choices-${made++}`;
  const list = h("ul.choices", {
    id,
    role: "listbox",
    "aria-label": label,
    onmousedown: (event) => event.preventDefault(),
  });
  const input = h("input", {
    type: "text",
    role: "combobox",
    autocomplete: "off",
    placeholder,
    "aria-label": label,
    "aria-controls": id,
    "aria-autocomplete": "list",
  });
  let [shown, active, asked] = [[], -1, 0];

  function show(found) {
    asked++;
    shown = found;
    const item = ({ value, content }, place) =>
      h("li", { id: `${id}-${place}`, role: "option", onclick: () => take(value) }, content);
    set(fill(list, found.map(item)), { hidden: !found.length });
    input.ariaExpanded = found.length > 0;
    moveTo(free ? -1 : 0);
  }

  function moveTo(place) {
    active = place;
    [...list.children].forEach((item, at) => (item.ariaSelected = at === place));
    list.children[place]?.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", list.children[place]?.id ?? "");
  }

  function take(value) {
    input.value = "";
    show([]);
    pick(value);
  }

  async function update() {
    const turn = ++asked;
    const found = await choices(input.value.trim(), () => turn === asked);
    if (turn === asked) show(found);
  }

  input.oninput = update;
  input.onkeydown = (event) => {
    if (event.isComposing) return;
    const typed = free && input.value.trim();
    if (event.key === "ArrowDown") moveTo(Math.min(active + 1, shown.length - 1));
    else if (event.key === "ArrowUp") moveTo(Math.max(active - 1, free ? -1 : 0));
    else if (event.key === "Enter" && (shown[active] || typed)) take(shown[active]?.value ?? typed);
    else if (event.key === "Escape" && free) show([]);
    else return;
    event.preventDefault();
  };
  show([]);
  if (free) input.onblur = () => show([]);
  else update();
  return h(`div.combobox${free ? ".floating" : ""}`, input, list);
}
