// Search by query or by photo, refined with the results that a person marks good or bad.

import { go, link } from "../address.js";
import { Concepts, conceptQuery } from "../api/concepts.js";
import { photosAmong } from "../api/files.js";
import { call, get, inCollection } from "../api/http.js";
import { button, fill, form, h, submit } from "../ui/dom.js";
import { searchDownloads } from "../ui/download.js";
import { chooser, onDrop } from "../ui/drop.js";
import { PAGE, card, gallery, pagesOf } from "../ui/gallery.js";
import { facts, heading } from "../ui/parts.js";
import { localThumbnail, thumbnail } from "../ui/preview.js";
import { empty, later, toast } from "../ui/states.js";
import { sentence } from "../ui/words.js";

const MARKS = { like: ["Good", "plus"], unlike: ["Bad", "minus"] };
const SYNTAX = [
  ["terrier", "A concept, by any of its names, and all below it"],
  ["size:small", "A property, its own or inherited"],
  [
    'place:"hyde park"',
    "A field of the description: agents, objects, relations, time, place, activity, impressions",
  ],
  ["file:holiday/*", "The file’s name or folders"],
  ["verdict:unknown", "The verdict: match, broader or unknown"],
  ["source:person", "Who answered: person or machine"],
  ["date:2020..2024-06", "When it was taken; added: is when it was annotated"],
  ["(a or b) not c", "Combinations; a space means and"],
];

/** The dropped photo. An address cannot hold it, so it names it with `photo`. */
let dropped;

export async function search({ collection: { name }, params, signal }) {
  const [q, by] = [params.get("q") ?? "", params.get("by")];
  const photo = dropped?.path === params.get("photo") ? dropped : null;
  const asked = { like: params.getAll("like"), unlike: params.getAll("unlike") };
  const marks = new Map(Object.keys(MARKS).flatMap((mark) => asked[mark].map((id) => [id, mark])));
  const marked = (mark) => [...marks.keys()].filter((id) => marks.get(id) === mark);
  const byLikeness = Boolean(photo || asked.like.length);
  const input = h("input", {
    type: "search",
    value: q,
    placeholder: "A concept, or field:value",
    "aria-label": "Query",
    // On a touch screen the keyboard would cover the results.
    autofocus: !byLikeness && matchMedia("(hover: hover)").matches,
  });
  const refinement = h("div.panel.refinement.sticky");

  function again(changes) {
    go(
      link("search", name, {
        q: input.value,
        by,
        photo: photo?.path,
        like: marked("like"),
        unlike: marked("unlike"),
        ...changes,
      }),
    );
  }

  async function takePhoto(files) {
    const [first] = await photosAmong(files);
    if (!first) return toast("there is no photo among those files", "error");
    dropped = first;
    again({ photo: first.path, by: null, like: [], unlike: [] });
  }

  function drawRefinement() {
    const group = (mark) =>
      marked(mark).length > 0 &&
      h(
        `div.row.${mark}`,
        h("small", MARKS[mark][0]),
        marked(mark).map((id) => thumbnail({ id })),
      );
    const ready = Boolean(photo || marked("like").length);
    const way = (value, label) =>
      button(label, () => again({ by: value }), { kind: "tab", "aria-pressed": by === value });
    refinement.hidden = !photo && !marks.size;
    fill(
      refinement,
      h(
        "div.row",
        photo && h("span.row", localThumbnail(photo.file), h("strong", photo.path)),
        group("like"),
        group("unlike"),
        !ready && h("small", "Mark a good one too."),
      ),
      h(
        "div.row",
        !photo &&
          ready &&
          h("div.tabs", way(null, "By look"), way("description", "By description")),
        h("a.button.quiet", { href: link("search", name, { q }) }, "Clear"),
        button("Search again", () => again(), { kind: "primary", key: "S", disabled: !ready }),
      ),
    );
  }

  function result(annotation) {
    const { id } = annotation;
    const toggle = (mark) => {
      if (marks.get(id) === mark) marks.delete(id);
      else marks.set(id, mark);
      for (const each of buttons) each.ariaPressed = marks.get(id) === each.value;
      drawRefinement();
    };
    const buttons = Object.entries(MARKS).map(([mark, [label, symbol]]) =>
      button(label, () => toggle(mark), {
        icon: symbol,
        kind: "quiet",
        value: mark,
        "aria-pressed": marks.get(id) === mark,
      }),
    );
    return card(annotation, h("div.marks", buttons));
  }

  function similar(after) {
    const path = inCollection(name, "similar");
    if (after) return get(path, { q, after, limit: PAGE });
    return call("POST", path, { params: { q, by, limit: PAGE, ...asked }, body: photo?.file });
  }

  const nothing = empty({
    icon: "search",
    title: "No photo found",
    text: q
      ? "Try a broader concept, or fewer conditions."
      : `Nothing has been annotated in ${name} yet.`,
  });
  const results = () =>
    gallery(byLikeness ? similar : pagesOf(name, { q, order: "newest" }), nothing, result).catch(
      mistake,
    );
  onDrop(signal, takePhoto);
  drawRefinement();
  return [
    heading(
      "Search",
      "Type a query, or drop a photo to find its like.",
      !byLikeness && searchDownloads(name, q),
    ),
    h(
      "div.stack",
      form(
        ".row.query",
        () => again(),
        { role: "search" },
        input,
        submit("Search"),
        chooser("By photo", takePhoto, { icon: "photo" }),
      ),
      !q && !byLikeness && (await starters(name)),
      h(
        "details",
        h("summary", "What a query can say"),
        facts(SYNTAX.map(([example, text]) => [h("code", example), text])),
      ),
    ),
    refinement,
    later(results, "Searching"),
  ];
}

/** A few queries that find something in this collection. */
async function starters(name) {
  const { all, root } = await Concepts.of(name);
  const common = all
    .filter((node) => node !== root && node.total.annotations)
    .sort((a, b) => b.total.annotations - a.total.annotations);
  const queries = common
    .slice(0, 4)
    .map(({ label }) => (/^[\p{L} ]+$/u.test(label) ? label : conceptQuery(label)));
  return h(
    "div.row",
    [...new Set(queries), "verdict:unknown", "source:person"].map((q) =>
      h("a.button.chip", { href: link("search", name, { q }) }, q),
    ),
  );
}

function mistake(error) {
  if (error.status !== 422) throw error;
  return h(
    "div.failure",
    { role: "alert" },
    empty({ icon: "alert", title: "That search cannot be made", text: sentence(error.message) }),
  );
}
