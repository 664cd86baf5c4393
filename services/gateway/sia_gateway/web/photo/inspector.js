// One annotation in full: the photo and its regions, the answer, why, and the description.

import { isConflict, isJudged, judge, undo } from "../api/feedback.js";
import { button, fill, h } from "../ui/dom.js";
import { createConcept, pickConcept } from "../ui/picker.js";
import { toast } from "../ui/states.js";
import { answer, meaning } from "./answer.js";
import { editor } from "./editor.js";
import { fileFacts } from "./file.js";
import { regions } from "./regions.js";
import { template } from "./template.js";
import { why } from "./why.js";

const TABS = { Why: why, Describe: template, File: fileFacts };
let openTab = "Why";

/**
 * @param {object} annotation
 * @param {object} queue In the review queue, `judged` is given the promise of each judgement of
 *   the whole image as soon as it is sent, `undo` takes back the one before, and `changed` is given
 *   the annotation after any other change.
 */
export function inspector(annotation, queue = {}) {
  const [picture, verdict, concept, details] = ["picture", "verdict", "concept", "details"].map(
    (area) => h(`div.${area}`),
  );
  let region = null;

  function show(next, selected = region, { masked = false } = {}) {
    if (next !== annotation) queue.changed?.(next);
    [annotation, region] = [next, selected];
    const finding = annotation.regions[region] ?? annotation;

    verdict.inert = false;
    fill(picture, regions(annotation, region, { show, edit, masked }));
    fill(
      verdict,
      answer(finding, region, {
        say,
        find,
        adopt,
        undo: isJudged(finding) ? takeBack : queue.undo,
      }),
    );
    fill(concept, meaning(annotation.collection, finding.concept));
  }

  function edit(adjusted) {
    verdict.inert = true;
    const done = (next) => (next ? show(next, 0, { masked: true }) : show(annotation));
    fill(picture, editor(annotation, adjusted, done))
      .querySelector(".surface")
      .focus({ preventScroll: true });
  }

  async function say({ iri, label }, relevant) {
    const judged = judge(annotation, { concept: iri, relevant, region });
    if (region === null && queue.judged) queue.judged(judged);
    else show(await judged.catch(showConflict));
    await judged;
    toast(`${relevant ? "Confirmed" : "Rejected"}: ${label}`);
  }

  async function find() {
    const picked = await pickConcept(annotation.collection, "What does it show?");
    if (picked) await say(picked, true);
  }

  async function adopt({ label }) {
    await say(await createConcept(annotation.collection, label), true);
  }

  async function takeBack() {
    show(await undo(annotation, region).catch(showConflict));
    toast("Taken back");
  }

  function showConflict(error) {
    if (isConflict(error)) show(annotation, null);
    throw error;
  }

  function showTab(name) {
    openTab = name;
    const tab = (each) =>
      button(each, () => showTab(each), { kind: "tab", "aria-pressed": each === name });
    fill(
      details,
      h(
        "section.panel",
        { "aria-label": name },
        h("div.tabs", Object.keys(TABS).map(tab)),
        TABS[name](annotation),
      ),
    );
  }

  show(annotation);
  showTab(openTab);
  return h("div.inspector", h("div.column", picture, details), h("div.column", verdict, concept));
}
