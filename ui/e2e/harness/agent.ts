import { join } from "node:path";
import type { Machine } from "./machine";

const PROGRAM = join(import.meta.dirname, "../../../crates/testkit/scripted-agent.mjs");

/** Saves a script (see crates/testkit/SPEC.md), and returns the agent's table for config.toml. */
export function scriptedAgent(machine: Machine, script: object): string {
  machine.data.write({ "agent.json": JSON.stringify(script) });
  const args = JSON.stringify([PROGRAM, join(machine.data.path, "agent.json")]);
  return `[agents.scripted]
title = "Scripted Agent"
command = ${JSON.stringify(process.execPath)}
args = ${args}
`;
}
