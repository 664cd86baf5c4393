// Marks a subject with a box and with strokes on it and off it, for the extractor to cut out.

import { draw, erase, judge } from "../api/feedback.js";
import { button, h } from "../ui/dom.js";
import { svg } from "../ui/icons.js";
import { place, stage } from "./stage.js";

const TOOLS = {
  box: ["Box", "B", "Drag a box around the subject. Arrow keys move it, and with Shift resize it."],
  foreground: ["Keep", "K", "Draw over parts of the subject that must be kept."],
  background: ["Leave out", "L", "Draw over background that must be left out."],
};
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STEP = 0.02;

/** What was drawn for each region during this visit, so that adjusting one starts from there. */
const drawings = new Map();
const keyOf = (annotation, region) => `${annotation.id} ${region.box}`;

/** Replaces the region `old`, if given. `done` gets the new annotation, or nothing on Cancel. */
export function editor(annotation, old, done) {
  const size = [annotation.metadata.width, annotation.metadata.height];
  const middle = [...size.map((side) => side >> 2), ...size.map((side) => Math.max(side >> 1, 1))];
  const drawing = structuredClone(
    (old && drawings.get(keyOf(annotation, old))) ?? {
      box: old?.box ?? middle,
      foreground: [],
      background: [],
    },
  );
  const corners = [0, 1, 2, 3].map((corner) => h("span.corner", { "data-corner": corner }));
  const draft = h("div.box.draft", corners);
  const strokes = svg("svg", {
    class: "strokes",
    viewBox: `0 0 ${size.join(" ")}`,
    "aria-hidden": true,
  });
  const surface = h(
    "div.surface",
    { tabIndex: 0, role: "application", "aria-label": "The box", onpointerdown: press },
    strokes,
    draft,
  );
  const hint = h("small");
  const tools = Object.entries(TOOLS).map(([name, [label, key]]) =>
    button(label, () => use(name), { kind: "tab", key, value: name }),
  );

  function use(tool) {
    surface.dataset.tool = tool;
    hint.textContent = TOOLS[tool][2];
    for (const each of tools) each.ariaPressed = each.value === tool;
  }

  function redraw() {
    const lines = (kind) =>
      drawing[kind].map((points) =>
        svg("polyline", { class: kind, points: [points[0], ...points].join(" ") }),
      );
    strokes.replaceChildren(...lines("foreground"), ...lines("background"));
    place(draft, drawing.box);
  }

  function pointOf({ clientX, clientY }) {
    const { x, y, width, height } = surface.getBoundingClientRect();
    const shares = [(clientX - x) / width, (clientY - y) / height];
    return shares.map((share, axis) => clamp(share * size[axis], 0, size[axis] - 1));
  }

  /** Begins a drag, and returns what to do with each further point of it. */
  function drag(start, corner) {
    const { tool } = surface.dataset;
    if (tool !== "box") {
      const stroke = [start];
      drawing[tool].push(stroke);
      return (point) => stroke.push(point);
    }
    const [x, y, width, height] = drawing.box;
    const anchor = corner
      ? [corner & 1 ? x : x + width - 1, corner & 2 ? y : y + height - 1]
      : start;
    return (point) => (drawing.box = spanning(anchor, point));
  }

  function press(event) {
    if (event.button) return;
    const extend = drag(pointOf(event), event.target.dataset.corner);
    surface.setPointerCapture(event.pointerId);
    surface.onpointermove = (move) => {
      extend(pointOf(move));
      redraw();
    };
    surface.onlostpointercapture = () => (surface.onpointermove = null);
    redraw();
  }

  function nudge(event) {
    ARROWS[event.key]?.forEach((direction, axis) => {
      event.preventDefault();
      const [{ box }, side] = [drawing, size[axis]];
      const step = direction * Math.ceil(side * STEP);
      if (event.shiftKey) box[axis + 2] = clamp(box[axis + 2] + step, 1, side - box[axis]);
      else box[axis] = clamp(box[axis] + step, 0, side - box[axis + 2]);
    });
    redraw();
  }

  function clear() {
    Object.assign(drawing, { foreground: [], background: [] });
    redraw();
  }

  use("box");
  redraw();
  return h(
    "section.panel.flush",
    { "aria-label": "Region editor", onkeydown: nudge },
    stage(annotation, surface),
    h(
      "div.toolbar",
      h(
        "div.row",
        h("div.tabs", tools),
        button("Clear the strokes", clear, { icon: "undo", kind: "icon" }),
      ),
      h(
        "div.row",
        button("Cancel", () => done(), { key: "Escape", kind: "quiet" }),
        button("Cut out", async () => done(await cutOut(annotation, drawing, old)), {
          key: "Enter",
          kind: "primary",
        }),
      ),
      hint,
    ),
  );
}

/** The new region comes first in the result, with what a person had said of the old one. */
async function cutOut(seen, drawing, old) {
  let annotation = await draw(seen, drawing);
  drawings.set(keyOf(annotation, annotation.regions[0]), drawing);
  const replaced = annotation.regions.findIndex(({ box }) => `${box}` === `${old?.box}`);
  if (replaced < 1) return annotation;
  annotation = await erase(annotation, replaced);
  const said = old.rejected.map((concept) => ({ concept, relevant: false }));
  if (old.source === "person" && old.concept)
    said.push({ concept: old.concept.iri, relevant: true });
  for (const feedback of said) annotation = await judge(annotation, { ...feedback, region: 0 });
  return annotation;
}

const clamp = (value, low, high) => Math.round(Math.min(Math.max(value, low), high));

const spanning = ([x1, y1], [x2, y2]) => [
  Math.min(x1, x2),
  Math.min(y1, y2),
  Math.abs(x2 - x1) + 1,
  Math.abs(y2 - y1) + 1,
];
