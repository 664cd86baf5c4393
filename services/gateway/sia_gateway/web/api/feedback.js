// What a person says of annotations, sent in the order in which it was said.

import { collections } from "./collections.js";
import { get, request, route, run } from "./http.js";

let last = Promise.resolve();
let waiting = 0;
/** The id of each annotation that this tab has edited, with the version that it had before. */
const ownEdits = new Set();

export const isJudged = ({ source, rejected }) => source === "person" || rejected.length > 0;

/** @param {{concept: string, relevant: boolean, region?: number}} feedback */
export function judge(annotation, feedback) {
  // The stored answer may have been renewed since this one was shown.
  const labels = (annotation.regions[feedback.region] ?? annotation).labels;
  const shown = Object.fromEntries(
    labels.filter(({ concept }) => concept).map(({ concept, verdict }) => [concept.iri, verdict]),
  );
  return change("POST", annotation, ["feedback"], { json: { ...feedback, shown } });
}

export const undo = (annotation, region) =>
  change("DELETE", annotation, ["feedback"], { params: { region } });

export const describe = (annotation, template) =>
  change("PUT", annotation, ["template"], { json: template });

export const draw = (annotation, drawing) =>
  change("POST", annotation, ["regions"], { json: drawing });

export const erase = (annotation, region) => change("DELETE", annotation, ["regions", region]);

export const discard = (annotation) =>
  request("DELETE", route("annotations", annotation.id), { seen: seenOf(annotation) });

/** Whether an edit was refused because someone else had made one since. */
export const isConflict = (error) => error.status === 412;

/** The version that a view saw, moved on by the edits that this tab has made from there. */
function seenOf({ id, version }) {
  while (ownEdits.has(`${id} ${version}`)) version++;
  return version;
}

/**
 * Resolves to the annotation as it is afterwards. If someone else has edited it since it was
 * seen, this fails, and brings `annotation` up to date so that the view can show their edit.
 */
async function change(method, annotation, parts, options) {
  const { id, version } = annotation;
  const send = async () => {
    const seen = seenOf({ id, version });
    const job = await run(method, route("annotations", id, ...parts), { ...options, seen });
    if (job.annotation?.version > seen) ownEdits.add(`${id} ${seen}`);
    return job.annotation;
  };
  const sent = last.then(send);
  last = sent.catch(() => {});
  waiting++;
  try {
    return await sent;
  } catch (error) {
    if (isConflict(error)) Object.assign(annotation, await get(route("annotations", id)));
    throw error;
  } finally {
    if (!--waiting) collections.load();
  }
}

addEventListener("beforeunload", (event) => {
  if (waiting) event.preventDefault();
});
