// Requests to the server that served this page.

import { queryString } from "./address.js";
import { key } from "./session.js";

const PATIENCE_MS = 10000;
export const COMPILE_PATIENCE_MS = 600000; // Whatever needs a battle may have to wait for the arena to compile.
const UNREACHABLE = 0;

export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.isUnreachable = status === UNREACHABLE;
    this.isKeyRefused = status === 401;
    this.isBadRequest = status === 400 || status === 404;
  }
}

async function request(path, options, bearer = key()) {
  const headers = new Headers(options.body && { "Content-Type": "application/json" });
  try {
    headers.set("Authorization", `Bearer ${bearer}`);
  } catch {
    throw new ApiError(401, "The key holds characters that no key has.");
  }
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new ApiError(UNREACHABLE, "The server does not answer. Check that it is running, then try again.");
  });
  if (response.ok) return response;
  const { error } = await response
    .json()
    .catch(() => ({ error: `The server answered ${response.status}. See its terminal.` }));
  throw new ApiError(response.status, error);
}

const json = async (path, options, patience = PATIENCE_MS) =>
  (await request(path, { ...options, signal: AbortSignal.timeout(patience) })).json();

export const get = (path, query = {}, patience) => json(`${path}${queryString(query)}`, {}, patience);
export const post = (path, body, patience) => json(path, { method: "POST", body: JSON.stringify(body) }, patience);

export const opens = (offered) =>
  request("console/choices", { signal: AbortSignal.timeout(PATIENCE_MS) }, offered).then(
    () => true,
    () => false,
  );

export const getFile = async (path, query, fileName) =>
  new File([await (await request(`${path}${queryString(query)}`, {})).blob()], fileName);

export const download = async (path, query, fileName) => save(await getFile(path, query, fileName), fileName);

export function save(blob, fileName) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: fileName });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}
