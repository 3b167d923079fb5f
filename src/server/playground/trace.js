// One document's trace from `_simulate?explain`, as elements.

import { describe } from "./api.js";
import { coloured, element } from "./dom.js";

/** The id that the server gives the pipeline in the editor. */
export const EDITED = "_simulate_pipeline";
export const SIGNS = { succeeded: "✓", skipped: "–", disabled: "–", dropped: "↓", ignored: "!", failed: "✕" };
const LONGEST_VALUE = 400;

/** @typedef {{pattern: string, text: string, offset: number, expected: string}} Mismatch */

/**
 * A button that leads to a place in the pipeline's editor.
 * @param {{line: number, column?: number}} place
 */
export function linkTo({ line, column = 1 }) {
  const button = element("button", "place", `line ${line}`);
  Object.assign(button.dataset, { line, column });
  return button;
}

/**
 * Of the patterns that kept a document from getting through, the one that got furthest.
 * @param {{steps: object[]}} trace
 * @returns {Mismatch | undefined}
 */
export function furthestMismatch({ steps }) {
  const culprit = steps.findLast((step) => step.status === "failed" && step.error);
  return culprit?.mismatches?.reduce((best, miss) => (miss.offset > best.offset ? miss : best));
}

/**
 * The text of a mismatch: what fitted, then what did not.
 * @param {Mismatch} mismatch
 */
export function highlighted({ text, offset }) {
  const fitted = new TextDecoder("utf-8", { ignoreBOM: true }).decode(new TextEncoder().encode(text).slice(0, offset));
  return [element("mark", "succeeded", fitted), element("mark", "failed", text.slice(fitted.length))];
}

/**
 * The document that came out, or why none did.
 * @param {{status: string, doc?: object, error?: object}} trace
 */
export function resultOf({ status, doc, error }) {
  if (status === "dropped") return [element("p", "dropped toned", "The document was dropped.")];
  if (error) {
    const chain = (error.pipeline_origin ?? []).filter((id) => id !== EDITED).reverse();
    const where = error.step && element("p", "faint", `At ${[...chain, error.step].join(" → ")}`);
    return [element("p", "failed toned", describe(error)), where].filter(Boolean);
  }
  const lines = JSON.stringify(doc._source, null, 2).split("\n");
  const source = element("div", "code");
  for (const line of lines) source.append(...coloured(line), "\n");
  const metadata = ["_index", "_id", "_routing"].filter((name) => doc[name] && doc[name] !== name);
  return [...metadata.map((name) => element("div", "code faint", `${name}: ${doc[name]}`)), source];
}

/**
 * An item for each step.
 * @param {{steps: object[], truncated?: boolean}} trace
 */
export function stepsOf({ steps, truncated }) {
  const total = steps.reduce((sum, step) => sum + (step.depth === 0 ? step.nanos : 0), 0);
  const items = new DocumentFragment();
  for (const step of steps) {
    const item = element("li", step.status, heading(step, step.nanos / (total || 1)), ...reasons(step));
    for (const change of step.changes ?? []) item.append(changeOf(change));
    item.style.setProperty("--depth", Math.min(step.depth, 8));
    items.append(item);
  }
  if (truncated) items.append(element("li", "faint", "Some of this trace is left out for its size."));
  return items;
}

function heading(step, share) {
  const [bar, percent] = [element("span", "share"), `${Math.round(100 * share)}%`];
  bar.style.setProperty("--share", percent);
  const time = step.nanos < 1e6 ? `${(step.nanos / 1e3).toFixed(1)} µs` : `${(step.nanos / 1e6).toFixed(1)} ms`;
  const place = step.pipeline === EDITED ? linkTo(step) : [step.pipeline, step.line].filter(Boolean).join(":");
  return element(
    "div",
    "step",
    Object.assign(element("span", "sign", SIGNS[step.status]), { role: "img", ariaLabel: step.status }),
    step.step.includes("on_failure[") && element("span", "warning toned", "on_failure"),
    element("strong", "", step.processor_type),
    element("span", "subject", [step.field, step.tag && `#${step.tag}`].filter(Boolean).join(" ")),
    element("span", "aside", place, element("span", "time", `${time} · ${percent}`), bar),
  );
}

function reasons({ status, error, field, value, mismatches = [], if: condition }) {
  const remark = { skipped: "Skipped, as this is false: ", disabled: "Disabled", dropped: "Dropped the document" };
  const code = status === "skipped" && element("span", "code", short(condition));
  const causes = (cause) => (cause ? [cause, ...causes(cause.caused_by)] : []);
  const stack = causes(error).find((cause) => cause.script_stack)?.script_stack;
  return [
    remark[status] && element("div", "faint", remark[status], code),
    error && element("div", "toned", status === "ignored" && "Ignored: ", short(describe(error))),
    stack && element("div", "mismatch code", stack.join("\n")),
    value !== undefined && !mismatches.length && element("div", "code faint", `${field} is ${json(value)}`),
    ...mismatches.map(mismatchOf),
  ];
}

/** @param {Mismatch} mismatch */
function mismatchOf(mismatch) {
  return element(
    "div",
    "mismatch",
    element("div", "code faint", short(mismatch.pattern)),
    element("div", "code", ...highlighted(mismatch)),
    element("div", "failed toned", "Expected ", element("span", "code", mismatch.expected)),
  );
}

function changeOf({ field, before, after }) {
  const line = (kind, head, ...rest) => element("div", "code", element("span", `${kind} toned`, head), ...rest);
  if (after === undefined) return line("removed", `− ${field}`);
  if (before === undefined) return line("added", `+ ${field} `, json(after));
  return line("changed", `~ ${field} `, element("span", "faint", `${json(before)} → `), json(after));
}

const json = (value) => short(JSON.stringify(value));
const short = (text) => (text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text);
