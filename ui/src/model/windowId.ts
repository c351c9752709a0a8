// Tells this window from the others on the same host.

import { hostIsHere } from "../base/platform/where";

const randomId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

/** The part that outlasts a reload. The host's own desktop has one window, so there a restart too. */
function lastingId(): string {
  if (hostIsHere) return "desktop";
  const id = sessionStorage.getItem("window") ?? randomId();
  sessionStorage.setItem("window", id);
  return id;
}

const PREFIX = `${lastingId()}/`;

/** The id of this page load. It is new each time, since a duplicated tab shares the lasting part. */
export const WINDOW_ID = PREFIX + randomId();

/** Whether an id was this window's before it last loaded. */
export const isEarlierLoad = (id: string) => id.startsWith(PREFIX);
