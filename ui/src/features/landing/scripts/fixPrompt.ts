import type { CheckFindings } from "../../../host/generated";
import { text } from "./messages";

/** What the agent is told of a script that did not pass. */
export function fixPrompt(run: { command: string; output: string; findings: CheckFindings }) {
  const { rewrote, leftBehind, setup } = run.findings;
  const command = setup?.kind === "failed" ? setup.command : run.command;
  return [
    text.fixPrompt({ command, output: run.output }),
    rewrote.length > 0 && text.rewrotePrompt(rewrote),
    leftBehind.length > 0 && text.leftBehindPrompt(leftBehind),
  ]
    .filter(Boolean)
    .join("\n\n");
}
