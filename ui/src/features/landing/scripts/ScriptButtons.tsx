import { CircleStop, Play } from "lucide-react";
import { Button, IconButton } from "../../../base/components/Button";
import { MarkView } from "../../../base/components/Mark";
import { Tooltip } from "../../../base/components/Tooltip";
import { useKeys } from "../../../extension/keyBindings";
import type { InWorkspace } from "../../../extension/slots";
import { scriptMark } from "../../../extension/views/signals/marks";
import { useScript } from "../../../model/signals";
import { text } from "./messages";
import { showScript, startScript, stopScript } from "./scripts";

/** The setup while it needs attention, and after that the check. */
export function CheckButton({ workspace: { id, kind } }: InWorkspace) {
  const setup = useScript(id, "setup");
  const check = useScript(id, "check");
  const keys = useKeys();
  const unready = setup && (setup.state ? scriptMark(setup).tone !== "good" : kind === "managed");
  const signal = unready && !check?.state ? setup : check;
  if (!signal) return null;
  const { script, state, stale, untrusted } = signal;
  const due =
    !untrusted && (!state || state.kind === "stopped" || (stale && state.kind !== "running"));
  return (
    <Tooltip
      label={due ? text.commands[script] : text.showOutput}
      keys={due ? keys(`script.${script}`) : undefined}
    >
      <Button variant="quiet" onClick={() => (due ? startScript : showScript)(id, script)}>
        <MarkView {...scriptMark(signal)} />
      </Button>
    </Tooltip>
  );
}

export function RunButton({ workspace: { id } }: InWorkspace) {
  const run = useScript(id, "run");
  if (!run) return null;
  return run.state?.kind === "running" ? (
    <IconButton icon={CircleStop} label={text.stopRun} onClick={() => stopScript(id, "run")} />
  ) : (
    <IconButton icon={Play} label={text.commands.run} onClick={() => startScript(id, "run")} />
  );
}
