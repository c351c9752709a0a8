// A task's stack, and what waits to come into the task.
import { ArrowDownToLine, Layers2, Ungroup } from "lucide-react";
import { Banner } from "../../../base/components/Banner";
import { Button } from "../../../base/components/Button";
import { MenuItem } from "../../../base/components/Menu";
import { useAction } from "../../../base/components/useAction";
import { reportFailure } from "../../../base/feedback/toasts";
import type { InWorkspace } from "../../../extension/slots";
import type { Workspace } from "../../../host/generated";
import { useSignals } from "../../../model/signals";
import { stackOn } from "../../../model/stacks";
import { text } from "./messages";
import { unstack, updateFromBase } from "./update";

export function StackItems({ workspace }: InWorkspace) {
  if (workspace.kind === "default" || workspace.foreign) return null;
  return (
    <>
      <MenuItem icon={Layers2} label={text.stack} onSelect={() => stackOn(workspace)} />
      {workspace.stackedOn && (
        <MenuItem
          icon={Ungroup}
          label={text.unstack}
          onSelect={() => unstack(workspace).catch(reportFailure)}
        />
      )}
    </>
  );
}

export function IncomingBanner({ workspace }: { workspace?: Workspace }) {
  const incoming = useSignals(workspace?.id ?? "")?.incoming;
  const update = useAction((task: Workspace) => updateFromBase(task).catch(reportFailure));
  if (!workspace || !incoming) return null;
  return (
    <Banner icon={ArrowDownToLine} message={text.incoming[incoming]}>
      <Button busy={update.isPending} onClick={() => update.mutate(workspace)}>
        {text.bringIn}
      </Button>
    </Banner>
  );
}
