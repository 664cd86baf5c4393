// Sends any number of photos in batches, and collects the results as they end.

import { faultOf } from "./files.js";
import { Problem, call, cause, ended, route } from "./http.js";

// A browser opens six connections to a host: two for these, three for previews, one to spare.
const SENDERS = 2;
const BATCH_FILES = 32;
const BATCH_BYTES = 16_000_000;
const INTERACTIVE_FILES = 4;
const BAD_FILE = [400, 413, 422];

/** Fires "change" whenever any upload has moved on. */
export const uploads = Object.assign(new EventTarget(), { running: new Set() });

/**
 * @typedef {{file: Blob, path: string, box?: number[]}} Photo
 * @typedef {{photo: Photo, annotation?: object, error?: string}} Result
 */
export class Upload {
  /** @type {Result[]} in order of ending */
  results = [];
  total = 0;
  #batches = [];
  #senders = new Set();

  constructor(title, path) {
    Object.assign(this, { title, path });
  }

  get running() {
    return this.results.length < this.total;
  }

  /** Resolves once these photos, and any added before, have ended. */
  async add(photos, params) {
    const lane = photos.length > INTERACTIVE_FILES ? "bulk" : "interactive";
    for (const batch of batches(photos)) this.#batches.push([batch, { ...params, lane }]);
    this.total += photos.length;
    while (this.#batches.length && this.#senders.size < SENDERS) {
      const sender = this.#drain().finally(() => this.#senders.delete(sender));
      this.#senders.add(sender);
    }
    this.#changed();
    await Promise.all(this.#senders);
  }

  /** Drops the photos that have not been sent yet. */
  stop() {
    for (const [photos] of this.#batches.splice(0)) this.total -= photos.length;
    this.#changed();
  }

  async #drain() {
    while (this.#batches.length) {
      const [batch, params] = this.#batches.shift();
      // One file that cannot be read would break off the whole request.
      const faults = await Promise.all(batch.map(({ file }) => faultOf(file)));
      faults.forEach((fault, place) => fault && this.#fail([batch[place]], fault));
      const photos = batch.filter((_, place) => !faults[place]);
      if (photos.length) await this.#send(photos, params);
    }
  }

  async #send(photos, params) {
    const open = new Set(photos);
    try {
      let { jobs } = await call("POST", this.path, { params, body: form(photos), wait: 1 });
      const photoOf = new Map(jobs.map((job, place) => [job.id, photos[place]]));
      for (;;) {
        for (const job of jobs.filter(ended)) {
          const [photo, error] = [photoOf.get(job.id), job.state === "done" ? null : cause(job)];
          open.delete(photo);
          this.results.push({ photo, annotation: job.annotation, error });
        }
        this.#changed();
        if (!open.size) return;
        const id = jobs.filter((job) => !ended(job)).map((job) => job.id);
        ({ jobs } = await call("GET", route("jobs"), { params: { id }, wait: 1 }));
      }
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      if (BAD_FILE.includes(error.status) && photos.length > 1) {
        // One file has had the whole request refused: find out which.
        for (const photo of open) await this.#send([photo], params);
      } else {
        this.#fail(open, error.message);
      }
    }
  }

  #fail(photos, error) {
    for (const photo of photos) this.results.push({ photo, error });
    this.#changed();
  }

  #changed() {
    uploads.running[this.running ? "add" : "delete"](this);
    uploads.dispatchEvent(new Event("change"));
  }
}

function* batches(photos) {
  let [batch, bytes] = [[], 0];
  for (const photo of photos) {
    if (batch.length === BATCH_FILES || (batch.length && bytes + photo.file.size > BATCH_BYTES)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(photo);
    bytes += photo.file.size;
  }
  if (batch.length) yield batch;
}

function form(photos) {
  const body = new FormData();
  body.append("items", JSON.stringify(photos.map(({ path, box }) => ({ file: path, box }))));
  for (const { file } of photos) body.append("files", file, "-");
  return body;
}

addEventListener("beforeunload", (event) => {
  if (uploads.running.size) event.preventDefault();
});
