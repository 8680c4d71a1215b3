// Every view has an address in the fragment: `#/persona/14?epoch=2`.

export function queryString(query) {
  const given = Object.entries(query).filter(([, value]) => value !== null && value !== undefined && value !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export const addressOf = (path, query = {}) => `#/${path}${queryString(query)}`;

export function currentAddress() {
  const [path, search] = location.hash.replace(/^#\/?/, "").split("?");
  const [section, id] = path.split("/");
  return { section, query: { ...Object.fromEntries(new URLSearchParams(search)), ...(id && { id }) } };
}

export function go(path, query) {
  location.hash = addressOf(path, query);
}
