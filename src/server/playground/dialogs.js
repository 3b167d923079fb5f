// Opening, saving and copying. What goes wrong is told in the dialog, which stays open.

import { asCurl, store, storedIds, storedText } from "./api.js";
import { byId } from "./dom.js";

/**
 * Shows a dialog.
 * @param {string} id
 * @param {(tell: (text: string) => void) => Promise<void>} prepare
 * @param {() => Promise<void>} [submit]
 */
function show(id, prepare, submit) {
  const dialog = byId(id);
  const tell = (text) => dialog.querySelector("p").replaceChildren(text);
  const complain = (error) => tell(error.message);
  dialog.onreset = () => dialog.close();
  dialog.onsubmit = (event) => {
    event.preventDefault();
    submit().then(() => dialog.close(), complain);
  };
  tell("");
  dialog.showModal();
  prepare(tell).catch(complain);
}

/** @param {(id: string, text: string) => void} opened */
export function open(opened) {
  const list = byId("stored");
  const prepare = async (tell) => {
    const ids = await storedIds();
    list.replaceChildren(...ids.map((id, index) => new Option(id, id, index === 0, index === 0)));
    tell(ids.length ? "It takes the place of the text in the editor." : "This server has no pipelines yet.");
  };
  list.ondblclick = () => list.form.requestSubmit();
  list.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    list.form.requestSubmit();
  };
  show("open-dialog", prepare, async () => opened(list.value, await storedText(list.value)));
}

/**
 * @param {string} id
 * @param {string} text
 * @param {(id: string) => void} saved
 */
export function save(id, text, saved) {
  const input = Object.assign(byId("id"), { value: id });
  const prepare = async (tell) => {
    const ids = await storedIds();
    const warning = "This replaces the stored pipeline, at once and for all who send to it.";
    input.oninput = () => tell(ids.includes(input.value.trim()) ? warning : "");
    input.oninput();
  };
  show("save-dialog", prepare, async () => {
    const chosen = input.value.trim();
    await store(chosen, text);
    saved(chosen);
  });
}

/** @param {() => string} body */
export function copyAsCurl(body) {
  show("curl-dialog", async (tell) => {
    const area = Object.assign(byId("command"), { value: "" });
    area.value = asCurl(body());
    area.select();
    const advice = "If the server asks for credentials, add -u USER.";
    tell(`Press Ctrl+C to copy it. ${advice}`);
    // A browser lends its clipboard only to pages on HTTPS or localhost.
    await navigator.clipboard?.writeText(area.value).then(
      () => tell(`Copied. ${advice}`),
      () => {},
    );
  });
}
