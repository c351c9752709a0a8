import { GitMerge, GitPullRequest, Undo2 } from "lucide-react";
import { useEffect } from "react";
import { Button } from "../../../base/components/Button";
import { Spinner } from "../../../base/components/Spinner";
import { Tooltip } from "../../../base/components/Tooltip";
import { useAction } from "../../../base/components/useAction";
import { reportFailure } from "../../../base/feedback/toasts";
import { useKeys } from "../../../extension/keyBindings";
import type { InWorkspace } from "../../../extension/slots";
import { useChanges } from "../../../model/changes";
import { useOverview } from "../../../model/overview";
import { useOpenRequest, useSignals } from "../../../model/signals";
import { askToLand, closeDialog, useAttempts, useLandDialog } from "./attempts";
import { LandDialog } from "./LandDialog";
import { text } from "./messages";
import { Outcome } from "./Outcome";
import { undoLanding } from "./undoLanding";

export function LandButton({ workspace }: InWorkspace) {
  const { id } = workspace;
  const { data: changes } = useChanges(id);
  const status = useOverview(({ workspaces }) => workspaces[id]?.standing.kind);
  const isOpen = useLandDialog() === id;
  const attempt = useAttempts((all) => all[id]);
  const canUndo = useSignals(id)?.lastLanding?.state === "landed" && status === "landed";
  const undo = useAction(() => undoLanding(workspace).catch(reportFailure));
  const keys = useKeys();
  const pushes = Boolean(useOpenRequest(id));
  useEffect(() => () => closeDialog(id), [id]);
  if (workspace.kind === "default" || workspace.foreign) return null;
  const hasWork = Boolean(changes?.files.length);
  const onClose = () => closeDialog(id);
  return (
    <>
      {canUndo && !hasWork ? (
        <Button icon={Undo2} busy={undo.isPending} onClick={() => undo.mutate()}>
          {text.undo}
        </Button>
      ) : (
        <Tooltip label={text.command} keys={keys("workspace.land")}>
          <Button
            variant={hasWork && status === "ready" && !pushes ? "primary" : "plain"}
            icon={attempt?.pending ? undefined : pushes ? GitPullRequest : GitMerge}
            disabled={!hasWork && !attempt}
            onClick={() => askToLand(id)}
          >
            {attempt?.pending && <Spinner />}
            {pushes ? text.pushButton : text.land}
          </Button>
        </Tooltip>
      )}
      {isOpen && attempt?.ending && (
        <Outcome
          workspace={workspace}
          target={attempt.target}
          ending={attempt.ending}
          options={attempt.options}
          onClose={onClose}
        />
      )}
      {isOpen && !attempt?.ending && changes && (
        <LandDialog workspace={workspace} shown={changes} attempt={attempt} onClose={onClose} />
      )}
    </>
  );
}
