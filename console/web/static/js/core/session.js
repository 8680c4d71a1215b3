// The archive's key. It lives in local storage, which only this origin reads; a cookie would be sent to every
// other port of the same host.

const ITEM = "personas.key";
const IN_ADDRESS = "#key=";

export const key = () => localStorage.getItem(ITEM);
export const keepKey = (value) => localStorage.setItem(ITEM, value);
export const forgetKey = () => localStorage.removeItem(ITEM);

export const onKeyChangedElsewhere = (callback) =>
  addEventListener("storage", (event) => [ITEM, null].includes(event.key) && callback());

/** From the key itself, or from the whole address that the server printed. */
export function keyIn(typed) {
  const [bare, inAddress] = typed.trim().split(IN_ADDRESS);
  return inAddress === undefined ? bare : new URLSearchParams(`key=${inAddress}`).get("key");
}

export function takeKeyFromAddress() {
  if (!location.hash.startsWith(IN_ADDRESS)) return null;
  const offered = keyIn(location.hash);
  history.replaceState(null, "", location.pathname);
  return offered;
}
