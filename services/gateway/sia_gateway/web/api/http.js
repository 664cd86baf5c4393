// Requests to the gateway: the API key, retries, problem details and jobs.

import { query } from "../address.js";

const ATTEMPTS = 4;
const BUSY = [408, 429, 503];

/** A failure that a person can read. `status` is HTTP's, or 0 if there was no answer. */
export class Problem extends Error {
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }
}

export const apiKey = {
  get: () => sessionStorage.getItem("key") ?? localStorage.getItem("key"),
  set(key, remember) {
    this.forget();
    (remember ? localStorage : sessionStorage).setItem("key", key);
  },
  forget() {
    sessionStorage.removeItem("key");
    localStorage.removeItem("key");
  },
};

export const route = (...parts) => `v1/${parts.map(encodeURIComponent).join("/")}`;

export const inCollection = (name, ...parts) => route("collections", name, ...parts);

/**
 * @param {string} method
 * @param {string} path
 * @param {{params?: object, json?: any, body?: BodyInit, wait?: number, seen?: number}} options
 *   `wait` is how many seconds the gateway may hold its answer until a job has ended.
 *   `seen` is the version of the annotation that the request edits.
 * @returns {Promise<Response>}
 */
export async function request(method, path, { params = {}, json, body, wait, seen } = {}) {
  const headers = {};
  if (apiKey.get()) headers.Authorization = `Bearer ${apiKey.get()}`;
  if (wait) headers.Prefer = `wait=${wait}`;
  if (seen !== undefined) headers["If-Match"] = `"${seen}"`;
  if (json) headers["Content-Type"] = "application/json";
  // With this key, a request that is sent again makes no second job.
  if (method !== "GET")
    headers["Idempotency-Key"] = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const init = { method, headers, body: json ? JSON.stringify(json) : body };
  for (let attempt = 1; ; attempt++) {
    const response = await fetch(path + query(params), init).catch(() => null);
    if (response?.ok) return response;
    if (attempt === ATTEMPTS || (response && !BUSY.includes(response.status))) {
      throw await problemIn(response);
    }
    await pause(Number(response?.headers.get("Retry-After")) || attempt / 2);
  }
}

export const call = async (...args) => (await request(...args)).json();

export const get = (path, params) => call("GET", path, { params });

export const getBlob = async (path, params) => (await request("GET", path, { params })).blob();

/** Starts a job and resolves to it once it is done. */
export async function run(method, path, options) {
  let job = await call(method, path, { ...options, wait: 20 });
  while (!ended(job)) job = await call("GET", route("jobs", job.id), { wait: 20 });
  if (job.state !== "done") throw new Problem(cause(job), job.error?.status);
  return job;
}

export const ended = (job) => !["queued", "running"].includes(job.state);

export const cause = (job) => job.error?.detail ?? `the job was ${job.state}`;

export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

async function problemIn(response) {
  if (!response) return new Problem("The gateway does not answer. Is SIA still running?");
  // A proxy in front of the gateway may answer with a page of its own.
  const problem = await response.json().catch(() => ({}));
  return new Problem(problem.detail ?? `the gateway answered ${response.status}`, response.status);
}
