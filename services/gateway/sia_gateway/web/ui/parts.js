// Small pieces that many views share.

import { h } from "./dom.js";
import { icon } from "./icons.js";
import { DESCRIPTORS, VERDICTS, percent, propertyName } from "./words.js";

export function heading(title, text, ...actions) {
  return h(
    "div.heading",
    h("div", h("h1", title), text && h("p.muted", text)),
    h("div.row", actions),
  );
}

export const panel = (title, ...children) => h("section.panel", title && h("h2", title), children);

export const meter = (share) => h("span.meter", { "--share": share, "aria-hidden": true });

export const field = (label, input, hint) =>
  h("label.field", h("span", label), input, hint && h("small", hint));

export const option = (input, label, hint) =>
  h("label.option", input, h("span", label, hint && h("small", hint)));

export function badge({ verdict, source, concept }) {
  if (source === "machine") return h(`span.badge.${verdict}`, VERDICTS[verdict]);
  return h(
    "span.badge.person",
    icon(concept ? "check" : "cross"),
    concept ? "Confirmed" : "Rejected",
  );
}

/** Pairs of a name and a value. Those without a value are left out. */
export function facts(pairs) {
  const known = pairs.filter(([, value]) => value);
  return (
    known.length > 0 &&
    h(
      "dl.facts",
      known.map(([name, value]) => [h("dt", name), h("dd", value)]),
    )
  );
}

/** Triples of a name, a figure and a remark. */
export function figures(...triples) {
  const tile = ([name, value, remark]) =>
    h("div.panel", h("dt", name), h("dd", h("strong", value), h("small", remark)));
  return h("dl.figures", triples.map(tile));
}

export function table(label, columns, rows) {
  const row = ([first, ...rest]) =>
    h(
      "tr",
      h("th", { scope: "row" }, first),
      rest.map((cell) => h("td", cell)),
    );
  const head = h(
    "thead",
    h(
      "tr",
      columns.map((name) => h("th", { scope: "col" }, name)),
    ),
  );
  return h(
    "div.scroller",
    { tabIndex: 0, role: "group", "aria-label": label },
    h("table", head, h("tbody", rows.map(row))),
  );
}

export const ancestry = (path) =>
  h(
    "ol.ancestry",
    { "aria-label": "Ancestry" },
    path.map((label) => h("li", label)),
  );

/** A concept's own and inherited properties, as pairs for `facts`. */
export const properties = (concept) =>
  Object.entries(concept.properties).map(([name, values]) => [
    propertyName(name),
    values.join(", "),
  ]);

/** What users call a descriptor: a model of their own goes without its version. */
export const plainName = (descriptor) => descriptor.split("@")[0];

export function descriptorName(name) {
  const [title, subject] = DESCRIPTORS[name] ?? [plainName(name), "a model of your own"];
  return h("span", title, " ", h("small", subject));
}

export const share = (value) => h("span.share", meter(value), h("span", percent(value)));
