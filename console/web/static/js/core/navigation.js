// Opens the page that the address names, and keeps its data fresh while it can be seen.
//
// A page is `{title(data), load(), view(data), isStill, leave()}`. A still page is loaded once.

import { currentAddress } from "./address.js";
import { redraw } from "./redraw.js";
import { key, takeKeyFromAddress } from "./session.js";

const POLL_MS = 2000;

export let visit = null;
let pages;
let timer;

export function startNavigation(pagesBySection) {
  pages = pagesBySection;
  addEventListener("hashchange", open);
  document.addEventListener("visibilitychange", poll);
  open();
}

export function open() {
  takeKeyFromAddress();
  const { section, query } = currentAddress();
  visit?.page?.leave?.();
  const page = Object.hasOwn(pages, section) ? pages[section](query) : null;
  visit = { number: (visit?.number ?? -1) + 1, section, page, data: null, error: null, asked: 0 };
  redraw();
  refresh();
}

export async function refresh() {
  const asking = visit;
  const request = ++asking.asked;
  clearTimeout(timer);
  if (!asking.page || !key()) return;
  const outcome = await asking.page.load().then(
    (data) => ({ data, error: null }),
    (error) => ({ error }),
  );
  if (asking !== visit || request !== asking.asked) return;
  Object.assign(asking, outcome);
  redraw();
  timer = setTimeout(poll, POLL_MS);
}

function poll() {
  const isSettled = visit.error ? !visit.error.isPassing : visit.page?.isStill;
  if (!document.hidden && !isSettled) refresh();
}
