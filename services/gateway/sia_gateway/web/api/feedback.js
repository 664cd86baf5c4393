// What a person says of annotations, sent in the order in which it was said.

import { collections } from "./collections.js";
import { route, run } from "./http.js";

let last = Promise.resolve();
let waiting = 0;

export const isJudged = ({ source, rejected }) => source === "person" || rejected.length > 0;

/** @param {{concept: string, relevant: boolean, region?: number}} feedback */
export const judge = ({ id }, feedback) => change("POST", id, "feedback", { json: feedback });

export const undo = ({ id }, region) => change("DELETE", id, "feedback", { params: { region } });

export const describe = ({ id }, template) => change("PUT", id, "template", { json: template });

/** Resolves to the annotation as it is afterwards. */
async function change(method, id, part, options) {
  const job = last.then(() => run(method, route("annotations", id, part), options));
  last = job.catch(() => {});
  waiting++;
  try {
    return (await job).annotation;
  } finally {
    if (!--waiting) collections.load();
  }
}

addEventListener("beforeunload", (event) => {
  if (waiting) event.preventDefault();
});
