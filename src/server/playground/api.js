// The calls to the server.

// Made from its parts, since fetch refuses an address that holds a password.
const ROOT = new URL(".", location.origin + location.pathname);
const EXPLAIN = "_ingest/pipeline/_simulate?explain";

/** The server said no. `error` is its reason, in Elasticsearch's shape. */
export class Refusal extends Error {
  /** @param {{reason: string}} error */
  constructor(error) {
    super(describe(error));
    this.error = error;
  }
}

/**
 * An error's reason, causes and hint.
 * @param {{reason: string, caused_by?: object, hint?: string}} error
 * @returns {string}
 */
export function describe({ reason, caused_by, hint }) {
  return `${reason}${caused_by ? `: ${describe(caused_by)}` : ""}${hint ? ` (${hint})` : ""}`;
}

/**
 * Reads JSON. A number that JavaScript would round or respell is kept as it was written.
 * @param {string} text
 */
export function parseExactly(text) {
  const respelt = (value, source) => typeof value === "number" && source && String(value) !== source;
  return JSON.parse(text, (_, value, { source } = {}) => (respelt(value, source) ? JSON.rawJSON(source) : value));
}

/** @param {string} text */
export function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/**
 * @param {string} path
 * @param {RequestInit} [request]
 */
async function call(path, request) {
  const response = await fetch(new URL(path, ROOT), request);
  const text = await response.text();
  // With no pipelines stored, their list comes with 404.
  if (response.ok || text === "{}") return text;
  throw new Refusal((isJson(text) && JSON.parse(text).error) || { reason: `HTTP status ${response.status}` });
}

/**
 * The body of a request to explain.
 * @param {string} pipeline
 * @param {import("./samples.js").Sample[]} samples
 */
export function requestBody(pipeline, samples) {
  return `{"pipeline":${JSON.stringify(pipeline)},"docs":[${samples.map((sample) => sample.entry).join(",")}]}`;
}

/**
 * @param {string} body
 * @param {AbortSignal} signal
 */
export async function explain(body, signal) {
  const headers = { "content-type": "application/json" };
  return parseExactly(await call(EXPLAIN, { method: "POST", headers, body, signal }));
}

/**
 * The same request as a command. What a shell or a terminal could act on between single quotes is spelt as an
 * escape of JSON, so every shell passes the same bytes.
 * @param {string} body
 */
export function asCurl(body) {
  const spelt = (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const data = body.replace(/[\t\n\r]/g, " ").replace(/\\\\|['!\x7f-\x9f]/g, spelt);
  const url = `${new URL(EXPLAIN, ROOT)}&pretty`.replaceAll("'", "%27");
  return `curl '${url}' \\\n  -H 'Content-Type: application/json' \\\n  --data-binary '${data}'`;
}

/** @returns {Promise<string[]>} */
export async function storedIds() {
  return Object.keys(JSON.parse(await call("_ingest/pipeline?summary")));
}

/** @param {string} id */
export function storedText(id) {
  return call(`_playground/pipeline/${encodeURIComponent(id)}`);
}

/**
 * @param {string} id
 * @param {string} body
 */
export function store(id, body) {
  const headers = { "content-type": isJson(body) ? "application/json" : "application/yaml" };
  return call(`_ingest/pipeline/${encodeURIComponent(id)}`, { method: "PUT", headers, body });
}
