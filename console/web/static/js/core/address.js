// Every view has an address in the fragment: `#/persona/14?epoch=2`.

export function queryString(query) {
  const given = Object.entries(query).filter(([, value]) => value !== null && value !== undefined && value !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export const addressOf = (path, query = {}) => `#/${path}${queryString(query)}`;

export function currentAddress() {
  const [path, search] = location.hash.replace(/^#\/?/, "").split("?");
  const [section, id = ""] = path.split("/");
  return { section, query: Object.fromEntries(new URLSearchParams(`id=${id}&${search ?? ""}`)) };
}

/** For a choice made within a page: the address follows it, and the page and its focus stay. */
export const amendAddress = (path, query) => history.replaceState(history.state, "", addressOf(path, query));

/** Going to where we are opens it afresh. */
export function go(path, query) {
  const address = addressOf(path, query);
  if (address === location.hash) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = address;
}
