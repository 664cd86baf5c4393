// Why the machine answered so: the nearest examples, and each descriptor's share.

import { conceptLink } from "../address.js";
import { h } from "../ui/dom.js";
import { descriptorName, meter, share } from "../ui/parts.js";
import { exampleThumbnail, hasPhoto } from "../ui/preview.js";

export function why({ collection, regions, explanation: { examples, shares } }) {
  if (!examples.length) return h("p.muted", "The collection had no examples to compare this with.");
  const pictured = examples.some(hasPhoto);
  const farthest = Math.max(...examples.map(({ distance }) => distance)) || 1;
  const near = (example) =>
    h(
      "li",
      h(
        "a",
        { href: conceptLink(collection, example.iri), title: example.label },
        pictured &&
          (hasPhoto(example)
            ? exampleThumbnail(collection, example.id)
            : h("span.preview", h("small", "No photo"))),
        h("span.rank", example.rank),
        h("span.name", example.label),
        !pictured && meter(example.distance / farthest),
        h("small", { title: "Distance" }, example.distance.toFixed(2)),
      ),
    );
  const heard = Object.entries(shares)
    .filter(([, value]) => value > 0)
    .sort((a, b) => b[1] - a[1]);
  return h(
    `div.why${pictured ? ".pictured" : ""}`,
    h(
      "div.stack",
      h(
        "h2",
        "Nearest examples ",
        h("small", regions.length ? "to the whole image" : "by rank and distance"),
      ),
      h("ol.nearest", examples.map(near)),
    ),
    h(
      "div.stack",
      h("h2", "Each descriptor’s share"),
      h(
        "ul.shares",
        heard.map(([name, value]) => h("li", descriptorName(name), share(value))),
      ),
      !pictured &&
        h(
          "small",
          "The starter collection holds its examples as vectors, without photos. Your own examples appear here as pictures.",
        ),
    ),
  );
}
