// Calls to the window's own host, over Tauri's IPC.
import { Channel, invoke } from "@tauri-apps/api/core";
import type { Methods, Notice, Opened } from "../generated";

export interface Greeting {
  /** A folder named on the command line. */
  openPath: string | null;
  /** What is there, if the launcher could open it. */
  opened?: Opened | null;
}

let latest: Channel<Notice[]> | undefined;

/** Opens a greeted session. Notices from earlier sessions are dropped from here on. */
export function connect(receive: (notices: Notice[]) => void): Promise<Greeting> {
  const notices: Channel<Notice[]> = new Channel((batch) => {
    if (latest === notices) receive(batch);
  });
  latest = notices;
  return invoke("connect", { notices });
}

export function send<M extends keyof Methods>(
  method: M,
  params: Methods[M]["params"],
): Promise<Methods[M]["result"]> {
  return invoke("call", { method, params });
}
