// The only module that knows how calls reach the host.

import { hostIsHere } from "../../base/platform/where";
import type { Methods, Notice } from "../generated";
import * as own from "../tauri/bridge";

/** Loads the transport to a remote host, which most windows never need. */
const remoteHost = () => import("./remoteHost");

export async function connect(receive: (notices: Notice[]) => void): Promise<own.Greeting> {
  return hostIsHere ? own.connect(receive) : (await remoteHost()).connect(receive);
}

/** Sends a call. `reads` says that the call changes nothing, so it can simply be made again. */
export function send<M extends keyof Methods>(
  method: M,
  params: Methods[M]["params"],
  reads?: boolean,
): Promise<Methods[M]["result"]> {
  if (hostIsHere) return own.send(method, params);
  return remoteHost().then((host) => host.send(method, params, reads));
}
