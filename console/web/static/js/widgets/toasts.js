// What became of the last action, said briefly at the foot of the page.

import { h } from "../core/dom.js";
import { redraw } from "../core/redraw.js";
import { icon } from "./icons.js";
import { sentence, warning } from "./layout.js";

const DONE_MS = 4000;
const FAILED_MS = 10000;

let shown = null;
let timer;

function show(content, lifetime) {
  shown = content;
  redraw();
  clearTimeout(timer);
  if (content) timer = setTimeout(() => show(null), lifetime);
}

export const sayDone = (words) => show(h("div.notice", icon("tick", "good"), h("p", words)), DONE_MS);
export const sayFailed = (words) => show(warning(sentence(words)), FAILED_MS);
export const toasts = (standing) => h("div.toasts", { role: "status" }, standing, shown);
