import { useState } from "react";
import { Field, Input } from "../../../base/components/Field";
import { FormDialog } from "../../../base/components/FormDialog";
import { size } from "../../../base/i18n/format";
import { call } from "../../../host/client/calls";
import { refresh } from "../../../host/client/queries";
import type { Loss, Workspace } from "../../../host/generated";
import type { Place } from "../../../model/place";
import { titleOf } from "../../../model/status";
import { type Accepted, archive, closeWorkspaceDialog, useWorkspaceDialog } from "./actions";
import { CommitDialog } from "./Commit";
import { text } from "./messages";
import { NewWorkspace } from "./NewWorkspace";
import styles from "./workspaces.module.css";

export function Dialogs({ project }: Place) {
  const dialog = useWorkspaceDialog();
  if (!dialog) return null;
  switch (dialog.kind) {
    case "create":
      return project && <NewWorkspace project={project} />;
    case "rename":
      return <Rename workspace={dialog.workspace} />;
    case "commit":
      return <CommitDialog workspace={dialog.workspace} />;
    case "losses":
      return <Losses {...dialog} />;
    case "busy":
      return (
        <FormDialog
          key="busy"
          title={text.busyTitle}
          hint={text.busyHint(dialog.programs)}
          confirm={text.busyConfirm}
          act={() => archive(dialog.workspace, { ...dialog.accepted, programs: true })}
          onClose={closeWorkspaceDialog}
        />
      );
    case "purge":
      return <Purge workspace={dialog.workspace} />;
    case "stop":
      return (
        <FormDialog
          title={text.stopTitle}
          hint={text.stopHint}
          confirm={text.stopConfirm}
          act={() => archive(dialog.workspace)}
          onClose={closeWorkspaceDialog}
        />
      );
  }
}

function Rename({ workspace }: { workspace: Workspace }) {
  const [name, setName] = useState(titleOf(workspace));
  return (
    <FormDialog
      title={text.renameTitle}
      confirm={text.renameConfirm}
      disabled={!name.trim()}
      act={() =>
        call("workspace.rename", { workspace: workspace.id, name }).then(closeWorkspaceDialog)
      }
      onClose={closeWorkspaceDialog}
    >
      <Field label={text.name} hint={text.renameHint}>
        {(control) => (
          <Input {...control} value={name} onChange={(event) => setName(event.target.value)} />
        )}
      </Field>
    </FormDialog>
  );
}

function Losses(props: { workspace: Workspace; losses: Loss[]; accepted?: Accepted }) {
  const { workspace, losses, accepted } = props;
  return (
    <FormDialog
      title={text.lossTitle}
      hint={text.lossHint}
      confirm={text.lossConfirm}
      act={() => archive(workspace, { ...accepted, losses })}
      onClose={closeWorkspaceDialog}
    >
      <ul className={styles.losses}>
        {losses.map(({ path, reason, bytes }) => (
          <li key={path}>
            <code>{path}</code>
            <span>{bytes > 0 && size(bytes)}</span>
            <p>{text.losses[reason]}</p>
          </li>
        ))}
      </ul>
    </FormDialog>
  );
}

function Purge({ workspace }: { workspace: Workspace }) {
  async function purge() {
    await call("workspace.purge", { workspace: workspace.id });
    refresh("storage");
    closeWorkspaceDialog();
  }
  return (
    <FormDialog
      title={text.purgeTitle(titleOf(workspace))}
      hint={workspace.kind === "managed" ? text.purgeHint : text.purgeExternalHint}
      confirm={text.purgeConfirm}
      act={purge}
      onClose={closeWorkspaceDialog}
    />
  );
}
