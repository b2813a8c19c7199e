// Calls to the server, and the token that they need.

const TOKEN = "forge-token";

/** A refusal by the server or, with status 0, no answer at all. */
export class Failure extends Error {
  /**
   * @param {number} status
   * @param {import("./types.js").Problem} problem
   * @param {import("./types.js").Card | null} [current] For a write that came too late: the record now, or null if it is gone.
   */
  constructor(status, { message, hint }, current) {
    super(message);
    this.status = status;
    this.hint = hint;
    this.current = current;
  }
}

let token = "";

/**
 * Takes the secret out of the address, and trades it for the token. Storage, unlike a cookie, belongs to one port.
 * @returns {Promise<void>}
 */
export async function enter() {
  const secret = /^#token=(\w+)$/.exec(location.hash)?.[1];
  if (location.hash.startsWith("#token=")) history.replaceState(null, "", "#/now");
  const entered = secret && (await call("enter", {}, secret).catch(() => undefined));
  if (entered) token = entered.token;
  try {
    if (entered) localStorage.setItem(TOKEN, token);
  } catch {
    // Where storage is blocked, the token lasts until a reload.
  }
  if (!entered) takeStored();
}

/** Says whether storage had another token. */
function takeStored() {
  const before = token;
  try {
    token = localStorage.getItem(TOKEN) ?? token;
  } catch {
    // As above.
  }
  return token !== before;
}

/**
 * @param {string} name
 * @param {Record<string, unknown>} [parameters]
 * @param {string} [secret]
 * @returns {Promise<any>}
 */
export async function call(name, parameters = {}, secret = token) {
  const headers = { authorization: `Bearer ${secret}`, "content-type": "application/json" };
  const response = await fetch(`/api/${name}`, { method: "POST", headers, body: JSON.stringify(parameters) }).catch(() => {
    throw new Failure(0, { message: "Forge has stopped", hint: "run `forge ui` again, and open the link that it prints" });
  });
  // After a restart, another tab may have opened the new link.
  if (response.status === 401 && name !== "enter" && takeStored()) return call(name, parameters);
  if (response.status === 401 && token) {
    throw new Failure(401, { message: "Forge was started again", hint: "open the new link that `forge ui` printed, and this tab goes on too" });
  }
  const answer = await response.json();
  if (!response.ok) throw new Failure(response.status, answer.error, answer.current);
  return answer;
}
