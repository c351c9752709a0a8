import { tellAgent } from "../chat/shown";
import { Button } from "../components/Button";
import { reportFailure } from "../components/toasts";
import type { Drift, SnapshotId, WorkspaceId } from "../protocol/generated";
import { call } from "../protocol/host";
import { filesOf, refresh, useAction } from "../protocol/queries";
import { text } from "./messages";

interface Props {
  workspace: WorkspaceId;
  drift: Drift;
  /** The files on show, which is all that "Still true" vouches for. */
  snapshot: SnapshotId | null;
  confirmed?: boolean;
}

export function DriftActions({ workspace, drift, snapshot, confirmed }: Props) {
  const confirm = useAction(async () => {
    const params = {
      workspace,
      id: drift.id,
      snapshot: snapshot ?? undefined,
      withdraw: confirmed,
    };
    await call("spec.confirm", params).catch(reportFailure);
    refresh(filesOf(workspace));
  });
  const update = useAction(() =>
    tellAgent(workspace, text.updatePrompt([drift])).catch(reportFailure),
  );
  return (
    <>
      {!confirmed && (
        <Button busy={update.isPending} onClick={() => update.mutate()}>
          {text.update}
        </Button>
      )}
      <Button busy={confirm.isPending} onClick={() => confirm.mutate()}>
        {confirmed ? text.takeBack : text.stillTrue}
      </Button>
    </>
  );
}
