// The review queue, a photo at a time. A key moves on at once, while its feedback is on its way.

import { link, photoLink } from "../address.js";
import { isJudged, undo } from "../api/feedback.js";
import { inspector } from "../photo/inspector.js";
import { button, fill, h } from "../ui/dom.js";
import { pagesOf } from "../ui/gallery.js";
import { heading } from "../ui/parts.js";
import { large } from "../ui/preview.js";
import { empty, failure, loading, toast } from "../ui/states.js";
import { counted } from "../ui/words.js";

const WAYS = { review: "One by one", grid: "Grid", groups: "Discover" };
const AHEAD = 5;

export function reviewHeading(view, name, text) {
  const way = ([each, label]) =>
    h(
      "a.button.tab",
      { href: link(each, name), "aria-current": each === view ? "page" : null },
      label,
    );
  return heading(
    "Review",
    text,
    h("nav.tabs", { "aria-label": "Ways to review" }, Object.entries(WAYS).map(way)),
  );
}

export function nothingToReview(name, text) {
  return empty(
    { icon: "review", title: "Nothing to review", text },
    h("a.button", { href: link("annotate", name) }, "Annotate photos"),
  );
}

export async function review({ collection: { name } }) {
  const pageAfter = pagesOf(name, { order: "review" });
  let { annotations: queue, cursor } = await pageAfter();
  const body = h("div.stack");
  /** Positions in the queue, the latest judgement last. */
  let judged = [];
  let [at, fetching] = [0, null];

  async function moveTo(place) {
    at = place;
    if (cursor && at + AHEAD > queue.length) fetching ??= extend().finally(() => (fetching = null));
    if (at === queue.length && fetching) {
      fill(body, loading());
      try {
        await fetching;
      } catch (error) {
        return fill(
          body,
          failure(error, () => moveTo(place)),
        );
      }
    }
    if (queue[at + 1]) large(queue[at + 1]);
    fill(body, queue[at] ? photoAt(at) : theEnd());
  }

  async function extend() {
    const page = await pageAfter(cursor);
    queue.push(...page.annotations.filter(({ id }) => !queue.some((each) => each.id === id)));
    cursor = page.cursor;
  }

  function remember(place, annotation) {
    queue[place] = annotation;
    if (!isJudged(annotation)) judged = judged.filter((each) => each !== place);
  }

  async function undoLatest() {
    const place = judged.at(-1);
    remember(place, await undo(queue[place]));
    toast("Taken back");
    await moveTo(place);
  }

  function photoAt(place) {
    const hooks = {
      undo: judged.length ? undoLatest : null,
      changed: (annotation) => remember(place, annotation),
      judged: async (sent) => {
        judged = [...judged.filter((each) => each !== place), place];
        moveTo(place + 1);
        // If it fails, the photo comes back, so that no judgement is lost unnoticed.
        const saved = await sent.catch(() => null);
        if (!saved) judged = judged.filter((each) => each !== place);
        remember(place, saved ?? queue[place]);
        if (!saved || at === place) await moveTo(place);
      },
    };
    return [
      h(
        "div.row.apart",
        h("a.file", { href: photoLink(queue[place]) }, queue[place].file),
        h(
          "div.row",
          h("small", `${judged.length} reviewed`),
          back(),
          button("Skip", () => moveTo(place + 1), { key: "ArrowRight" }),
        ),
      ),
      inspector(queue[place], hooks),
    ];
  }

  const back = () => button("Back", () => moveTo(at - 1), { key: "ArrowLeft", disabled: !at });

  function theEnd() {
    if (!queue.length)
      return nothingToReview(
        name,
        "Photos wait here until a person has confirmed or corrected them.",
      );
    const text = `You reviewed ${counted(judged.length, "photo")}. The next uploads already benefit.`;
    const undoButton = button("Undo", undoLatest, {
      icon: "undo",
      key: "U",
      disabled: !judged.length,
    });
    return empty({ icon: "review", title: "That was the last one", text }, back(), undoButton);
  }

  await moveTo(0);
  return [
    reviewHeading("review", name, "First come the photos whose label would teach the most."),
    body,
  ];
}
