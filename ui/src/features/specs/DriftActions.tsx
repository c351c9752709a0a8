import { Sparkles } from "lucide-react";
import { Button, IconButton } from "../../base/components/Button";
import { useAction } from "../../base/components/useAction";
import { reportFailure } from "../../base/feedback/toasts";
import { features } from "../../extension/api";
import { call } from "../../host/client/calls";
import { filesOf, refresh } from "../../host/client/queries";
import type { Drift, DriftedClaim, SpecProblem, WorkspaceId } from "../../host/generated";
import { sendToAgent } from "../../model/chats";
import { askForAdvice } from "./Advice";
import { text } from "./messages";

export const askToUpdateSpecs = (
  workspace: WorkspaceId,
  drifted: Drift[],
  problems: SpecProblem[] = [],
) =>
  sendToAgent(
    workspace,
    [
      drifted.length > 0 && text.updatePrompt(drifted),
      problems.length > 0 && text.fixPrompt(problems),
    ]
      .filter(Boolean)
      .join("\n\n"),
  );

interface Props {
  workspace: WorkspaceId;
  /** What is shown, which is all that "Still true" vouches for. */
  drift: Drift;
  /** The one claim of it that is meant. */
  claim?: DriftedClaim;
  confirmed?: boolean;
}

export function DriftActions({ workspace, drift, claim, confirmed }: Props) {
  const { id } = drift;
  const { mark } = claim ?? drift;
  const confirm = useAction(async () => {
    await call("spec.confirm", { workspace, id, mark, withdraw: confirmed }).catch(reportFailure);
    refresh(filesOf(workspace));
  });
  const own = claim ? { ...drift, claims: [claim], loosened: [] } : drift;
  const update = useAction(() => askToUpdateSpecs(workspace, [own]).catch(reportFailure));
  const relink = useAction(async () =>
    features.reportPatch(workspace, await call("spec.relink", { workspace, mark })),
  );
  const isByFile = drift.claims.length === 0 && drift.files.length > 0;
  return (
    <>
      {!confirmed && claim?.movedTo && (
        <Button
          busy={relink.isPending}
          onClick={() => relink.mutate(undefined, { onError: reportFailure })}
        >
          {text.relink}
        </Button>
      )}
      {!confirmed && (
        <Button busy={update.isPending} onClick={() => update.mutate()}>
          {claim ? text.updateClaim : text.update}
        </Button>
      )}
      <Button busy={confirm.isPending} onClick={() => confirm.mutate()}>
        {confirmed ? text.takeBack : text.stillTrue}
      </Button>
      {!confirmed && isByFile && (
        <IconButton
          icon={Sparkles}
          label={text.advise}
          onClick={() => askForAdvice(workspace, drift)}
        />
      )}
    </>
  );
}
