import { GitCommitHorizontal } from "lucide-react";
import { useState } from "react";
import * as z from "zod/mini";
import { Button } from "../../../base/components/Button";
import { Notice } from "../../../base/components/ErrorNotice";
import { Field, TextArea } from "../../../base/components/Field";
import { FormDialog } from "../../../base/components/FormDialog";
import { toast } from "../../../base/feedback/toasts";
import type { InWorkspace } from "../../../extension/slots";
import { call } from "../../../host/client/calls";
import type { Committed } from "../../../host/generated";
import { useChanges } from "../../../model/changes";
import { remembered } from "../../../model/remembered";
import { closeWorkspaceDialog, openWorkspaceDialog } from "./actions";
import { text } from "./messages";
import styles from "./workspaces.module.css";

const draft = remembered("commitMessage", z.string(), "");

/** What the project folder has in place of Land. */
export function CommitButton({ workspace }: InWorkspace) {
  const hasWork = Boolean(useChanges(workspace.id).data?.files.length);
  if (workspace.kind !== "default") return null;
  return (
    <Button
      variant={hasWork ? "primary" : "plain"}
      icon={GitCommitHorizontal}
      disabled={!hasWork}
      onClick={() => openWorkspaceDialog({ kind: "commit", workspace })}
    >
      {text.commit}
    </Button>
  );
}

export function CommitDialog({ workspace }: InWorkspace) {
  const [shown] = useState(useChanges(workspace.id).data);
  const message = draft.useValue(workspace.id);
  const [refusal, setRefusal] = useState<Committed>();
  async function commit() {
    setRefusal(undefined);
    const request = { workspace: workspace.id, snapshot: shown?.snapshot, message };
    const outcome = await call("workspace.commit", request);
    if (outcome.kind !== "committed") return setRefusal(outcome);
    draft.set("", workspace.id);
    toast({ message: text.committed(outcome.paths.length) });
    closeWorkspaceDialog();
  }
  return (
    <FormDialog
      title={text.commitTitle(shown?.files.length ?? 0, workspace.branch ?? "HEAD")}
      confirm={text.commit}
      disabled={!message.trim()}
      act={commit}
      onClose={closeWorkspaceDialog}
    >
      <Field label={text.message}>
        {(control) => (
          <TextArea
            {...control}
            rows={4}
            value={message}
            onChange={(event) => draft.set(event.target.value, workspace.id)}
          />
        )}
      </Field>
      {refusal && <Refusal outcome={refusal} />}
    </FormDialog>
  );
}

function Refusal({ outcome }: { outcome: Committed }) {
  switch (outcome.kind) {
    case "committed":
      return null;
    case "empty":
      return <Notice tone="warning" message={text.nothingToCommit} />;
    case "stale":
      return <Notice tone="warning" message={text.stale} hint={text.staleHint(outcome.paths)} />;
    case "hookFailed":
      return (
        <>
          <Notice tone="error" message={text.hookFailed} />
          {outcome.output && <pre className={styles.output}>{outcome.output}</pre>}
        </>
      );
  }
}
