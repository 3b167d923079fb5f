// The text of the samples, cut into documents.

import { isJson, parseExactly } from "./api.js";

/**
 * @typedef {object} Sample
 * @property {string} entry Its item of `docs`, as JSON.
 * @property {number} [line] Where it starts, if it has lines of its own.
 */

/**
 * Throws if a document is not JSON.
 * @param {string} text
 * @param {"auto" | "lines" | "whole" | "json"} format
 * @returns {Sample[]}
 */
export function readSamples(text, format) {
  const isDocuments = format === "json" || (format === "auto" && /^\s*(\{|\[\s*\{)/.test(text));
  const startsOne = (line) => (isDocuments ? line.startsWith("{") : format !== "whole");
  const pieces = cut(text.replace(/^\ufeff/, ""), isDocuments && isJson(text) ? () => false : startsOne);
  if (isDocuments) return pieces.flatMap(documentsIn);
  return pieces.map(({ line, text }) => ({ line, entry: JSON.stringify({ _source: { message: text } }) }));
}

/**
 * @param {string} text
 * @param {(line: string) => boolean} startsOne
 */
function cut(text, startsOne) {
  const lines = text.split("\n");
  const pieces = [];
  for (const [index, line] of lines.entries()) {
    if (!line.trim()) continue;
    if (pieces.length === 0 || startsOne(line)) pieces.push({ start: index });
    pieces.at(-1).end = index + 1;
  }
  return pieces.map(({ start, end }) => ({ line: start + 1, text: lines.slice(start, end).join("\n") }));
}

/**
 * A document or a list of them, bare or as `_simulate` and `_search` hold them.
 * @param {{line: number, text: string}} piece
 */
function documentsIn({ line, text }) {
  const entry = (item) => JSON.stringify(item?._source ? item : { _source: item });
  try {
    const value = parseExactly(text);
    const items = value?.docs?.[0]?._source ? value.docs : value;
    if (Array.isArray(items)) return items.map((item) => ({ entry: entry(item) }));
    return [{ line, entry: value?._source ? text : `{"_source":${text}}` }];
  } catch (error) {
    throw new Error(`The sample at line ${line} is not JSON: ${error.message}`);
  }
}
