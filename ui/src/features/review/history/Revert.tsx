import { Undo2 } from "lucide-react";
import { IconButton } from "../../../base/components/Button";
import { useAction } from "../../../base/components/useAction";
import type { FileChange, HunkRange, SnapshotId, WorkspaceId } from "../../../host/generated";
import { text } from "./messages";
import { revert } from "./steps";

/** A file's diff, as it is shown. */
interface Shown {
  workspace: WorkspaceId;
  file: FileChange;
  from: SnapshotId;
  to: SnapshotId;
}

function RevertButton(props: Shown & { label: string; hunk?: HunkRange }) {
  const { workspace, file, from, to, hunk } = props;
  const act = useAction(() => revert({ workspace, path: file.path, from, to, hunk }));
  return (
    <IconButton
      icon={Undo2}
      label={props.label}
      busy={act.isPending}
      onClick={() => act.mutate()}
    />
  );
}

export function RevertFile(shown: Shown) {
  return <RevertButton {...shown} label={text.revertFile} />;
}

export function RevertHunk(shown: Shown & { hunk: HunkRange }) {
  return <RevertButton {...shown} label={text.revertHunk} />;
}
