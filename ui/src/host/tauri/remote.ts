// Remote hosts, which the window reaches through its own process.
import { Channel, invoke } from "@tauri-apps/api/core";
import type { Dial } from "../link/link";

export const knownHosts = () => invoke<string[]>("remote_known");
export const forgetHost = (address: string) => invoke<void>("remote_forget", { address });

/** Tries the token, or with none the one that is kept. Returns the address to dial. */
export const admitHost = (address: string, token: string) =>
  invoke<string>("remote_open", { address, token });

export function dialRemote(address: string): Dial {
  return async (hear, ended) => {
    const frames = new Channel<string[]>((batch) => (batch.length > 0 ? hear(batch) : ended()));
    await invoke("remote_dial", { address, frames });
    const wire = frames.id;
    // Commands run side by side, and frames must keep their order.
    let sending: Promise<unknown> = Promise.resolve();
    return {
      send(frame) {
        sending = sending.then(() => invoke("remote_send", { wire, frame })).catch(ended);
      },
      close: () => void invoke("remote_close", { wire }),
    };
  };
}
