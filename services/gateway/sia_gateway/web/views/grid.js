// Confirms many answers at once.

import { isConflict, judge, undo } from "../api/feedback.js";
import { button, fill, h } from "../ui/dom.js";
import { pagesOf, tickCard } from "../ui/gallery.js";
import { pickConcept } from "../ui/picker.js";
import { toast } from "../ui/states.js";
import { baseName, counted, percent } from "../ui/words.js";
import { nothingToReview, reviewHeading } from "./review.js";

export async function grid({ collection: { name } }) {
  const firstPage = pagesOf(name, { order: "review", q: "verdict:match" });
  const [bar, body, ticked] = [h("div.row.apart.sticky"), h("div"), new Set()];
  let [shown, latest] = [[], []];

  async function load() {
    const { annotations } = await firstPage();
    // Side by side with others of its concept, a wrong answer stands out.
    shown = annotations.sort((a, b) => a.concept.label.localeCompare(b.concept.label));
    tick([]);
  }

  function tick(annotations) {
    ticked.clear();
    for (const each of annotations) ticked.add(each);
    fill(
      body,
      shown.length
        ? h("ul.gallery", shown.map(cardOf))
        : nothingToReview(name, "No match is waiting to be confirmed."),
    );
    drawBar();
  }

  function cardOf(annotation) {
    const { concept, confidence, file } = annotation;
    const change = (checked) => {
      ticked[checked ? "add" : "delete"](annotation);
      drawBar();
    };
    const box = { checked: ticked.has(annotation), label: `${concept.label}, ${baseName(file)}` };
    return tickCard(
      annotation,
      box,
      change,
      h("span.caption", h("strong", concept.label), h("small", percent(confidence))),
    );
  }

  function drawBar() {
    const [all, disabled] = [ticked.size === shown.length, !ticked.size];
    bar.hidden = !shown.length && !latest.length;
    fill(
      bar,
      h(
        "div.row",
        button(all ? "Tick none" : "Tick all", () => tick(all ? [] : shown), {
          key: "A",
          disabled: !shown.length,
        }),
        h("span.muted", `${ticked.size} of ${shown.length} ticked`),
      ),
      h(
        "div.row",
        button("Undo", takeBack, { icon: "undo", key: "U", disabled: !latest.length }),
        button("Find other", correct, { icon: "search", key: "F", disabled }),
        button("Confirm", () => confirm(), { icon: "check", key: "C", kind: "primary", disabled }),
      ),
    );
  }

  async function confirm(concept) {
    latest = [...ticked];
    await forEachLatest((each) =>
      judge(each, { concept: (concept ?? each.concept).iri, relevant: true }),
    );
    toast(`Confirmed ${counted(latest.length, "photo")}`);
  }

  async function correct() {
    const picked = await pickConcept(name, "What do the ticked photos show?");
    if (picked) await confirm(picked);
  }

  async function takeBack() {
    await forEachLatest((each) => undo(each));
    latest = [];
    drawBar();
    toast("Taken back");
  }

  async function forEachLatest(send) {
    bar.inert = body.inert = true;
    const outcomes = await Promise.allSettled(latest.map(send));
    bar.inert = body.inert = false;
    // Undo must not take back what someone else said of a photo that was refused.
    latest = latest.filter((_, place) => !isConflict(outcomes[place].reason ?? {}));
    await load();
    const failed = outcomes.find(({ reason }) => reason);
    if (failed) throw failed.reason;
  }

  await load();
  return [
    reviewHeading("grid", name, "Tick the matches that are right, and confirm them together."),
    bar,
    body,
  ];
}
