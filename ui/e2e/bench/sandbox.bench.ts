import { execFile } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { calls, expect, says } from "../harness";
import { binary } from "../harness/machine";
import { serve } from "./client";
import { upTo } from "./inputs";
import { medians, millis, record, unscaled } from "./measure";

const COMMANDS = 40;

for (const mechanism of ["bubblewrap", "Landlock"]) {
  unscaled(`a command under ${mechanism}`, async ({ machine, model }) => {
    const project = machine.repository("small", { "a.txt": "a\n" });
    // Each of these costs a rule, and most people have them.
    const secrets = [".ssh/a", ".aws/a", ".gnupg/a", ".config/gh/a", ".docker/a", ".bash_history"];
    machine.home.write(Object.fromEntries(secrets.map((path) => [path, ""])));
    if (mechanism === "Landlock") {
      const broken = machine.folder("bin", { bwrap: "#!/bin/sh\nexit 1\n" });
      chmodSync(join(broken.path, "bwrap"), 0o755);
      machine.env.PATH = `${broken.path}:${machine.env.PATH}`;
    }
    await serve(machine);
    const signalbox = (...args: string[]) => machine.signalbox("-C", project.path, ...args);
    await signalbox("workspace", "new", "task");
    const { standing } = await signalbox("sandbox", "-w", "task", "--unsandboxed", "allow");
    expect(standing.mechanism).toBe(mechanism);

    const turn = (state: string) => async () => {
      await signalbox("sandbox", state);
      const commands = upTo(COMMANDS).map((n) => calls("shell", { command: `echo ${n}` }));
      await model.script([...commands, says("Ran them all.")]);
      const options = { cwd: project.path, env: machine.env };
      const run = () =>
        promisify(execFile)(binary("signalbox"), ["run", "-w", "task", "Go"], options);
      const taken = await millis(run);
      const told = (await model.requests()).at(-1).messages.at(-1).content;
      expect(told).toBe(`${COMMANDS - 1}\n[Exit code 0.]`);
      return taken / COMMANDS;
    };
    const [inside, outside] = await medians(turn("on"), turn("off"));
    const measure = `What the sandbox adds to a command, ${mechanism}`;
    record({ measure, value: inside - outside, unit: "ms", target: 15 });
  });
}
