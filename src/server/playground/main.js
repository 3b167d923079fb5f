// The page: each edit asks the server to explain the samples, and the answer is shown.

import { describe, explain, Refusal, requestBody } from "./api.js";
import { copyAsCurl, open, save } from "./dialogs.js";
import { byId, coloured, element } from "./dom.js";
import { Editor } from "./editor.js";
import { readSamples } from "./samples.js";
import { EDITED, furthestMismatch, highlighted, linkTo, resultOf, SIGNS, stepsOf } from "./trace.js";

const TYPING_PAUSE_MS = 120;
const MOST_SAMPLES = 100;

const pipeline = new Editor(byId("pipeline"), coloured);
const samples = new Editor(byId("samples"));
/** The last answer: the samples that ran, each with its trace, and the pipeline's warnings. */
let answer = { runs: [], warnings: [] };
let chosen = 0;
let asking = new AbortController();

const allSamples = () => readSamples(samples.text, byId("format").value);

async function run() {
  asking.abort();
  asking = new AbortController();
  const { signal } = asking;
  document.body.ariaBusy = "true";
  await new Promise((resume) => setTimeout(resume, TYPING_PAUSE_MS));
  if (signal.aborted) return;
  try {
    const all = allSamples();
    const sent = all.slice(0, MOST_SAMPLES);
    // Mistakes in the pipeline are worth showing before there is any sample.
    const body = requestBody(pipeline.text, sent.length ? sent : [{ entry: '{"_source":{}}' }]);
    const { docs, warnings = [] } = await explain(body, signal);
    answer = {
      runs: sent.map((sample, i) => ({ sample, trace: { status: "failed", steps: [], ...docs[i] } })),
      warnings,
    };
    showAnswer(all.length);
  } catch (error) {
    if (signal.aborted) return;
    showTrouble(error);
  }
  document.body.ariaBusy = "false";
  remember();
}

/** @param {number} sampleCount */
function showAnswer(sampleCount) {
  const { runs, warnings } = answer;
  const count = (status) => runs.filter(({ trace }) => trace.status === status).length;
  const tally = [`${count("succeeded")} kept`, `${count("dropped")} dropped`, `${count("failed")} failed`].join(" · ");
  byId("tally").textContent = sampleCount > runs.length ? `first ${runs.length} of ${sampleCount}: ${tally}` : tally;
  byId("documents").replaceChildren(...runs.map(({ trace }, index) => choice(trace.status, index)));
  document.body.classList.remove("stale");
  listMistakes(warnings, "warning");
  choose(Math.max(0, Math.min(chosen, runs.length - 1)));
}

function choice(status, index) {
  const radio = Object.assign(element("input", ""), { type: "radio", name: "sample", onchange: () => choose(index) });
  radio.ariaLabel = `Sample ${index + 1}, ${status}`;
  return element("label", status, radio, `${SIGNS[status]} ${index + 1}`);
}

/** @param {number} index of the sample whose result and steps to show */
function choose(index) {
  chosen = index;
  const trace = answer.runs[index]?.trace;
  const radio = byId("documents").querySelectorAll("input")[index];
  if (radio) radio.checked = true;
  byId("result").replaceChildren(...(trace ? resultOf(trace) : [element("p", "faint", "Add a sample to run.")]));
  byId("steps").replaceChildren(trace ? stepsOf(trace) : "");
  const failed = trace?.steps.filter((step) => step.pipeline === EDITED && step.status === "failed") ?? [];
  pipeline.mark(new Map([...marksAt(answer.warnings, "warning"), ...marksAt(failed, "failed")]));
  samples.mark(new Map(answer.runs.map((ran, at) => [ran.sample.line, sampleMark(ran.trace, at === index)])));
}

const marksAt = (places, tone) => places.map(({ line }) => [line, { className: `shown ${tone}` }]);

function sampleMark(trace, isChosen) {
  const mismatch = furthestMismatch(trace);
  const paint = (line) => {
    const start = mismatch?.text ? line.indexOf(mismatch.text) : -1;
    if (start < 0) return [line];
    return [line.slice(0, start), ...highlighted(mismatch), line.slice(start + mismatch.text.length)];
  };
  return { className: `${trace.status} ${isChosen ? "shown" : ""}`, paint };
}

/** The last result stays, dimmed: most trouble is a line that is half typed. */
function showTrouble(trouble) {
  const error = trouble instanceof Refusal ? trouble.error : { reason: trouble.message };
  const mistakes = [error, ...(error.suppressed ?? [])];
  document.body.classList.add("stale");
  listMistakes(mistakes, "failed");
  pipeline.mark(new Map(marksAt(mistakes, "failed")));
  samples.mark(new Map());
}

function listMistakes(mistakes, tone) {
  const item = (mistake) => element("li", tone, mistake.line && linkTo(mistake), " ", describe(mistake));
  byId("mistakes").replaceChildren(...mistakes.map(item));
}

/** A reload keeps the work. It stays in this tab, and goes when the tab is closed. */
function remember() {
  const draft = { id: byId("name").textContent, pipeline: pipeline.text, samples: samples.text };
  sessionStorage.setItem("draft", JSON.stringify({ ...draft, format: byId("format").value }));
}

function restore({ id = "", format = "auto", ...texts }) {
  byId("name").textContent = id;
  byId("format").value = format;
  pipeline.text = texts.pipeline ?? pipeline.area.defaultValue;
  samples.text = texts.samples ?? samples.area.defaultValue;
}

function named(id, news) {
  byId("name").textContent = id;
  byId("notice").textContent = `${news} at ${new Date().toLocaleTimeString()}`;
  run();
}

pipeline.keepIndentation();
for (const id of ["pipeline", "samples", "format"]) byId(id).addEventListener("input", run);

samples.area.addEventListener("selectionchange", () => {
  const { line } = samples;
  const index = answer.runs.findLastIndex(({ sample }) => sample.line <= line);
  const isCurrent = !document.body.classList.contains("stale");
  if (isCurrent && index >= 0 && index !== chosen && document.activeElement === samples.area) choose(index);
});

document.addEventListener("click", ({ target: { dataset } }) => {
  if (dataset.line) pipeline.goTo(Number(dataset.line), Number(dataset.column));
});

document.addEventListener("keydown", (event) => {
  const button = (event.ctrlKey || event.metaKey) && { s: "save", o: "open" }[event.key];
  if (!button) return;
  event.preventDefault();
  if (!document.querySelector("dialog[open]")) byId(button).click();
});

byId("example").onclick = () => confirm("Replace the pipeline and the samples with the example?") && restore({});
byId("curl").onclick = () => copyAsCurl(() => requestBody(pipeline.text, allSamples().slice(0, MOST_SAMPLES)));
byId("save").onclick = () => save(byId("name").textContent, pipeline.text, (id) => named(id, "Saved"));
byId("open").onclick = () =>
  open((id, text) => {
    pipeline.text = text;
    pipeline.goTo(1);
    named(id, "Opened");
  });

restore(JSON.parse(sessionStorage.getItem("draft") ?? "{}"));
