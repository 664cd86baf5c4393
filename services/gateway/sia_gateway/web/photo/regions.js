// The photo with its regions: choose one to judge it, see its mask, adjust it or remove it.

import { erase, isConflict } from "../api/feedback.js";
import { getBlob, route } from "../api/http.js";
import { button, h } from "../ui/dom.js";
import { labelOf } from "../ui/words.js";
import { place, stage } from "./stage.js";

/** `selected` is a position in the annotation's regions, or null for the whole image. */
export function regions(annotation, selected, { show, edit, masked }) {
  const { id, regions: all, relations } = annotation;
  const name = (number) => `${number + 1} · ${labelOf(all[number])}`;
  const mask = h("img.mask", {
    alt: "The mask",
    hidden: true,
    onload: () => URL.revokeObjectURL(mask.src),
  });

  function outline({ box }, number) {
    const onclick = () => show(annotation, number === selected ? null : number);
    return place(
      h(`div.box${number === selected ? ".selected" : ""}`, h("span", { onclick }, name(number))),
      box,
    );
  }

  function choice(label, number) {
    return button(label, () => show(annotation, number), {
      kind: "tab",
      "aria-pressed": number === selected,
    });
  }

  async function toggleMask() {
    // The regions that were found share one mask, the foreground. A drawn one has its own.
    const region = all[selected]?.drawn ? selected : null;
    mask.src ||= URL.createObjectURL(await getBlob(route("annotations", id, "mask"), { region }));
    mask.hidden = !mask.hidden;
    maskButton.ariaPressed = !mask.hidden;
  }

  async function remove() {
    await erase(annotation, selected).then(
      (next) => show(next, null),
      (error) => {
        if (isConflict(error)) show(annotation, null);
        throw error;
      },
    );
  }

  const hasMask = selected !== null || all.some(({ drawn }) => !drawn);
  const maskButton = button("Mask", toggleMask, {
    icon: "mask",
    key: "M",
    kind: "quiet",
    "aria-pressed": false,
  });
  if (masked) maskButton.click();
  return h(
    "section.panel.flush",
    { "aria-label": "Photo" },
    stage(
      annotation,
      mask,
      annotation.box && place(h("div.box", h("span", labelOf(annotation))), annotation.box),
      all.map(outline),
    ),
    h(
      "div.toolbar",
      all.length > 0 &&
        h(
          "div.tabs",
          choice(annotation.box ? "Given box" : "Whole image", null),
          all.map((_, number) => choice(name(number), number)),
        ),
      h(
        "div.row",
        button("Draw a region", () => edit(null), { icon: "box", key: "D", kind: "quiet" }),
        hasMask && maskButton,
        selected !== null && [
          button("Adjust", () => edit(all[selected]), { icon: "pencil", key: "A", kind: "quiet" }),
          button("Remove the region", remove, { icon: "trash", kind: "icon" }),
        ],
      ),
      relations.length > 0 &&
        h(
          "small",
          relations
            .map((each) => `${each.subject + 1} is ${each.relation} ${each.object + 1}`)
            .join(" · "),
        ),
    ),
  );
}
