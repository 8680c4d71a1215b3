// Opens the page that the address names, and keeps its data fresh while it can be seen.
//
// A page is `{title(data), load(), view(data), isStill, leave()}`. A still page is loaded once. Back and Forward bring
// back the very page that was left, with its filters and its scroll.

import { sayFailed } from "../widgets/toasts.js";
import { currentAddress } from "./address.js";
import { opens } from "./api.js";
import { redraw } from "./redraw.js";
import { forgetKey, keepKey, key, onKeyChangedElsewhere, takeKeyFromAddress } from "./session.js";

const POLL_MS = 2000;
const VISITS_KEPT = 20;

export let visit = null;
export let refusedKeys = 0;
const earlier = new Map(); // by the id of their entry in the browser's history
let pages;
let timer;

export function startNavigation(pagesBySection) {
  pages = pagesBySection;
  history.scrollRestoration = "manual";
  addEventListener("hashchange", follow);
  document.addEventListener("visibilitychange", () => visit && poll());
  onKeyChangedElsewhere(startOver);
  follow();
}

function follow() {
  const offered = takeKeyFromAddress();
  if (offered === null) open();
  else signIn(offered);
}

/** A key that does not open the archive never replaces another: it may come from an old bookmark. */
export async function signIn(offered) {
  const isGood = await opens(offered);
  refusedKeys = isGood ? 0 : refusedKeys + 1;
  if (isGood || !key()) keepKey(offered);
  await startOver();
  if (!isGood && visit.data && key() !== offered) sayFailed("That key was refused, so the earlier one stays in use.");
}

export function signOut() {
  forgetKey();
  startOver();
}

function startOver() {
  earlier.clear();
  history.replaceState(null, "");
  return open();
}

function open() {
  visit?.page?.leave?.();
  if (visit) visit.scroll = scrollY;
  const known = history.state !== visit?.entry && earlier.get(history.state);
  const entry = history.state ?? Math.random();
  history.replaceState(entry, "");
  visit = { ...(known || newVisit()), entry, number: (visit?.number ?? -1) + 1 };
  earlier.delete(entry);
  earlier.set(entry, visit);
  if (earlier.size > VISITS_KEPT) earlier.delete(earlier.keys().next().value);
  redraw();
  return refresh();
}

function newVisit() {
  const { section, query } = currentAddress();
  const page = Object.hasOwn(pages, section) ? pages[section](query) : null;
  return { section, page, data: null, error: null, asked: 0, scroll: 0 };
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
  if (asking.error?.isKeyRefused) asking.page.leave?.(); // Its Stop button is about to go.
  redraw();
  timer = setTimeout(poll, POLL_MS);
}

function poll() {
  const isSettled = visit.error ? visit.error.isKeyRefused : visit.page?.isStill;
  if (!document.hidden && !isSettled) refresh();
}
