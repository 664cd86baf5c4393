// A tree of concepts for mouse and keyboard. Only the rows that are unfolded exist.

import { h } from "./dom.js";
import { icon } from "./icons.js";
import { counted, number } from "./words.js";

const MOST_MATCHES = 150;
/** With no more concepts than this on its third level, a tree starts with that level unfolded. */
const FEW = 60;

/** Returns the element, and a function that narrows it to the concepts matching a text. */
export function tree(concepts, selected, select) {
  const list = h("ul.tree", { role: "tree", "aria-label": "Concepts", onkeydown: move });
  const remark = h("small", { role: "status" });
  let open, matches, kept;
  /** The rows in order, each {node, level}. */
  let rows = [];

  function filter(text) {
    const found = text.trim() ? concepts.matching(text) : null;
    matches = found && new Set(found.slice(0, MOST_MATCHES));
    const lineages = [...(matches ?? [selected])].map((node) => concepts.lineage(node));
    kept = matches && new Set(lineages.flat());
    open = new Set(lineages.flatMap((lineage) => lineage.slice(matches ? 1 : 0)));
    const { children } = concepts.root;
    const roomForMore = !matches && children.flatMap((child) => child.children).length <= FEW;
    if (roomForMore) children.forEach(unfold);
    remark.textContent = !found
      ? ""
      : counted(found.length, "concept") +
        (found.length > MOST_MATCHES ? `; the best ${MOST_MATCHES} are shown` : " found");
    draw();
  }

  function* rowsFrom(node, level) {
    if (kept && !kept.has(node)) return;
    yield { node, level };
    if (open.has(node)) for (const child of node.children) yield* rowsFrom(child, level + 1);
  }

  function draw(focused) {
    rows = [...rowsFrom(concepts.root, 1)];
    list.replaceChildren(...rows.map(rowElement));
    list.hidden = !rows.length;
    const entry =
      list.children[
        focused ??
          Math.max(
            rows.findIndex(({ node }) => node === selected),
            0,
          )
      ];
    if (entry) entry.tabIndex = 0;
    if (focused !== undefined) entry.focus();
  }

  function rowElement({ node, level }, place) {
    const onclick = (event) => (event.target.closest(".twist") ? toggle(place) : choose(place));
    const count = (amount, noun) =>
      h(
        "span.count",
        { "aria-label": counted(amount, noun), role: "img" },
        amount ? number(amount) : "",
      );
    return h(
      "li",
      {
        role: "treeitem",
        tabIndex: -1,
        onclick,
        "--level": level,
        "aria-level": level,
        "aria-selected": node === selected,
        "aria-expanded": node.children.length ? open.has(node) : null,
      },
      h("span.twist", node.children.length > 0 && icon("right")),
      h(matches?.has(node) ? "strong" : "span", { title: node.label }, node.label),
      count(node.total.examples, "example"),
      count(node.total.annotations, "photo"),
    );
  }

  function unfold(node) {
    if (open.has(node)) return;
    open.add(node);
    for (const child of node.children) kept?.add(child);
  }

  function toggle(place) {
    if (!open.delete(rows[place].node)) unfold(rows[place].node);
    draw(place);
  }

  function choose(place) {
    selected = rows[place].node;
    unfold(selected);
    draw(place);
    select(selected);
  }

  function move(event) {
    const place = [...list.children].indexOf(event.target);
    const { node, level } = rows[place];
    const folds = node.children.length > 0;
    const focus = (to) => {
      if (!list.children[to]) return;
      event.target.tabIndex = -1;
      Object.assign(list.children[to], { tabIndex: 0 }).focus();
    };
    const action = {
      ArrowDown: () => focus(place + 1),
      ArrowUp: () => focus(place - 1),
      Home: () => focus(0),
      End: () => focus(rows.length - 1),
      ArrowRight: () => folds && (open.has(node) ? focus(place + 1) : toggle(place)),
      ArrowLeft: () =>
        folds && open.has(node)
          ? toggle(place)
          : focus(rows.findLastIndex((row, at) => at < place && row.level < level)),
      Enter: () => choose(place),
      " ": () => choose(place),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  filter("");
  requestAnimationFrame(() => {
    const row = list.querySelector("[aria-selected=true]");
    list.scrollTop = row.offsetTop - list.clientHeight / 2;
  });
  const columns = h(
    "div.legend",
    { "aria-hidden": true },
    h("small", "Examples"),
    h("small", "Photos"),
  );
  return { element: [columns, list, remark], filter };
}
