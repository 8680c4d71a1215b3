// The bar around every page, and what is shown when there is no page to show.

import { addressOf } from "./core/address.js";
import { h } from "./core/dom.js";
import { refusedKeys, signIn, signOut } from "./core/navigation.js";
import { prefer, preferences } from "./core/preferences.js";
import { key, keyIn } from "./core/session.js";
import { onSubmit } from "./widgets/fields.js";
import { icon } from "./widgets/icons.js";
import { sentence, warning } from "./widgets/layout.js";
import { toasts } from "./widgets/toasts.js";

// Each door opens on the first of its pages.
const DOORS = {
  Roster: { "": "Grid", progress: "Progress", styles: "Styles" },
  Trials: { ladders: "Ladders", tunes: "Tunes", ab: "A/B tests", bots: "Gauntlets" },
  Watch: { replay: "Replay", live: "Live" },
  Study: { why: "Why it wins", compare: "Compare", charts: "Charts", activity: "Activity", epochs: "Epochs" },
  Controls: { controls: "Controls" },
};
const THEMES = {
  auto: { symbol: "contrast", next: "light" },
  light: { symbol: "sun", next: "dark" },
  dark: { symbol: "moon", next: "auto" },
};
const START_IT = [h("code", "personas serve"), " or ", h("code", "personas soak")];

const isSignedIn = ({ error }) => Boolean(key()) && !error?.isKeyRefused;

export const titleOf = (visit) =>
  isSignedIn(visit) && visit.data ? `${visit.page.title(visit.data)} · Personas` : "Personas";

export function shell(visit) {
  const isStale = isSignedIn(visit) && visit.data && visit.error;
  return [
    h("button.button.skip", { onclick: () => document.querySelector("main").focus() }, "Skip to the page"),
    bar(visit),
    h("main", { key: visit.number, tabindex: -1 }, content(visit)),
    toasts(isStale && staleWarning(visit.error)),
  ];
}

function bar(visit) {
  const open = Object.values(DOORS).find((pages) => Object.hasOwn(pages, visit.section)) ?? DOORS.Roster;
  const door = ([label, pages]) =>
    h("a", { href: addressOf(Object.keys(pages)[0]), "aria-current": pages === open }, label);
  const page = ([section, label]) =>
    h("a", { href: addressOf(section), "aria-current": section === visit.section && "page" }, label);
  const tool = (label, symbol, onclick) =>
    h("button.button.quiet", { title: label, "aria-label": label, onclick }, icon(symbol));
  const theme = THEMES[preferences.theme];
  return h(
    "header.bar",
    h(
      "div",
      h(
        "a.brand",
        { href: addressOf("") },
        h("img", { src: "static/mark.svg", alt: "", width: 20, height: 20 }),
        "Personas",
      ),
      h("nav.doors", { "aria-label": "Sections" }, Object.entries(DOORS).map(door)),
      h("nav.pages", { "aria-label": "Pages" }, Object.keys(open).length > 1 && Object.entries(open).map(page)),
      h(
        "div.tools",
        tool(`Theme: ${preferences.theme}`, theme.symbol, () => prefer({ theme: theme.next })),
        isSignedIn(visit) && tool("Sign out", "leave", signOut),
      ),
    ),
  );
}

function content(visit) {
  const { page, data, error } = visit;
  const toGrid = h("a.button", { href: addressOf("") }, "Back to the grid");
  if (!isSignedIn(visit)) return signedOut(Boolean(key()));
  if (!page) return state("info", "No such page", "The address may be mistyped.", toGrid);
  if (data) return page.view(data);
  if (error?.isUnreachable) {
    return state("alert", "The server is not answering", [
      "Start it with ",
      START_IT,
      ". This page carries on by itself once it is back.",
    ]);
  }
  if (error) return state("alert", "This cannot be shown", sentence(error.message), toGrid);
  return h(
    "div.state.loading",
    { role: "status" },
    h("div.spinner"),
    h("p", "Reading the archive. If this lasts, look at the server’s terminal."),
  );
}

const state = (symbol, title, advice, ...actions) =>
  h("div.state", { key: title }, icon(symbol), h("h1", title), h("p", advice), actions);

function signedOut(wasRefused) {
  const onsubmit = onSubmit((values) => signIn(keyIn(values.key)));
  return state(
    "lock",
    wasRefused ? "That key does not open this archive" : "Sign in",
    ["Open the address that ", START_IT, " printed, or paste it here."],
    h(
      "form.row",
      { onsubmit },
      h("input", {
        name: "key",
        type: "password",
        required: true,
        autocomplete: "off",
        placeholder: "Address or key",
        "aria-label": "Address or key",
      }),
      h("button.button.primary", "Sign in"),
    ),
    wasRefused &&
      refusedKeys > 1 &&
      h("p", { role: "alert" }, `That one was refused too: ${refusedKeys} tries so far.`),
  );
}

const staleWarning = (error) =>
  error.isUnreachable
    ? warning("The server is not answering, so this is the last that it sent. Start it again with ", START_IT, ".")
    : warning("This page could not be updated, and keeps trying. ", sentence(error.message));
