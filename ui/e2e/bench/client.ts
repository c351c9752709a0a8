import { once } from "node:events";
import { connect } from "node:net";
import { createInterface } from "node:readline";
import type { Folder } from "../harness/folder";
import { binary, firstLine, type Machine } from "../harness/machine";

export async function serve(machine: Machine) {
  const host = machine.start(binary("signalbox"), ["serve", "--port", "0", "--json"]);
  await firstLine(host);
  return host;
}

/** A session on the running host's socket, as a command in `folder` would have. */
export async function dial(machine: Machine, folder: Folder) {
  const socket = connect(machine.data.read("host.address"));
  await once(socket, "connect");
  const waiting = new Map();
  let latest = 0;
  createInterface(socket).on("line", (line) => {
    const { id, result, error } = JSON.parse(line);
    const [resolve, reject] = waiting.get(id) ?? [];
    if (error) reject?.(new Error(error.message));
    else resolve?.(result);
  });
  const call = <T>(method: string, params = {}) =>
    new Promise<T>((...settle) => {
      waiting.set(++latest, settle);
      socket.write(`${JSON.stringify({ id: latest, method, params })}\n`);
    });
  await call("host.hello", { protocolVersion: 1, directory: folder.path });
  await call("project.open", { path: folder.path });
  return call;
}
