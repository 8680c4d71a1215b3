// The archive's key. It lives in local storage, which only this origin reads; a cookie would be sent to every
// other port of the same host.

const ITEM = "personas.key";
const IN_ADDRESS = "#key=";

export const key = () => localStorage.getItem(ITEM);
export const signOut = () => localStorage.removeItem(ITEM);

/** Takes the key itself, or the whole address that the server printed. */
export function signIn(typed) {
  const [bare, inAddress] = typed.trim().split(IN_ADDRESS);
  localStorage.setItem(ITEM, inAddress === undefined ? bare : new URLSearchParams(`key=${inAddress}`).get("key"));
}

export function takeKeyFromAddress() {
  if (!location.hash.startsWith(IN_ADDRESS)) return;
  signIn(location.hash);
  history.replaceState(null, "", location.pathname);
}
