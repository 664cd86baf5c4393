// Backlog, workers, throughput and failed jobs, kept up to date.

import { cause, get, pause, route } from "../api/http.js";
import { fill, h } from "../ui/dom.js";
import { figures, heading, panel, table } from "../ui/parts.js";
import { failure } from "../ui/states.js";
import { moment, number, sentence } from "../ui/words.js";

const SECONDS = 2;
const PURPOSES = {
  extract: "decodes and describes images",
  prepare: "fetches models",
  rank: "answers",
  fit: "learns and discovers",
  search: "searches by likeness",
  annotate: "stores answers",
  compile: "builds ontologies",
  upkeep: "exports, imports and deletes",
};

export async function status({ signal }) {
  const body = h("div.stack");
  let shown;

  function show(found) {
    // Redrawing for nothing would lose a selection, such as a cause being copied.
    if (JSON.stringify(found) !== shown) fill(body, overview(found));
    shown = JSON.stringify(found);
  }

  async function update() {
    if (document.hidden) return;
    await get(route("status")).then(show, (error) => {
      shown = null;
      fill(body, failure(error, update));
    });
  }

  async function watch() {
    for (await pause(SECONDS); !signal.aborted; await pause(SECONDS)) await update();
  }

  show(await get(route("status")));
  watch();
  return [heading("Status", `Updated every ${SECONDS} seconds.`), body];
}

function overview({ ready, faults, queues, jobs_per_second, failed }) {
  const sum = (name) => queues.reduce((total, queue) => total + queue[name], 0);
  const failedRow = (job) => [
    job.file ?? job.collection ?? "–",
    job.kind,
    sentence(cause(job)),
    moment(job.created),
  ];
  return [
    figures(
      [
        "System",
        ready ? "Ready" : "Not ready",
        ready ? "every queue has a worker" : "see below",
      ],
      ["Backlog", number(sum("interactive") + sum("bulk")), `${number(sum("running"))} running`],
      ["Throughput", jobs_per_second.toFixed(1), "jobs a second, over the last minute"],
      ["Recent failures", number(failed.length), failed.length ? "listed below" : "none on record"],
    ),
    faults.length > 0 &&
      panel(
        "Needs attention",
        faults.map((fault) => h("p", { role: "alert" }, sentence(fault))),
      ),
    panel(
      "Queues",
      table(
        "Queues",
        ["Queue", "State", "Workers", "Running", "Interactive", "Bulk", "Longest wait"],
        queues.map(queueRow),
      ),
    ),
    panel(
      "Failed jobs",
      failed.length
        ? table(
            "Failed jobs",
            ["File or collection", "Job", "Cause", "Sent"],
            failed.map(failedRow),
          )
        : h("p.muted", "No job has failed."),
    ),
  ];
}

function queueRow({ name, workers, running, interactive, bulk, oldest_seconds, stalled }) {
  const fault = !workers ? "No worker" : stalled && "Stalled";
  const state = fault
    ? h("span.badge.fault", fault)
    : h("span.badge.match", running ? "Working" : "Ready");
  const wait = interactive + bulk ? `${number(Math.round(oldest_seconds))} s` : "–";
  return [
    [name, h("small", PURPOSES[name])],
    state,
    ...[workers, running, interactive, bulk].map(number),
    wait,
  ];
}
