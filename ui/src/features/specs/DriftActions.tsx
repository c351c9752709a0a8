import { Button } from "../../base/components/Button";
import { useAction } from "../../base/components/useAction";
import { reportFailure } from "../../base/feedback/toasts";
import { call } from "../../host/client/calls";
import { filesOf, refresh } from "../../host/client/queries";
import type { Drift, SnapshotId, WorkspaceId } from "../../host/generated";
import { sendToAgent } from "../../model/chats";
import { text } from "./messages";

export const askToUpdateSpecs = (workspace: WorkspaceId, drifted: Drift[]) =>
  sendToAgent(workspace, text.updatePrompt(drifted));

interface Props {
  workspace: WorkspaceId;
  drift: Drift;
  /** The files shown, which is all that "Still true" vouches for. */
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
  const update = useAction(() => askToUpdateSpecs(workspace, [drift]).catch(reportFailure));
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
