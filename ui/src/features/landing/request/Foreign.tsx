// Someone else's code, which runs only once the person allows it.
import { ShieldAlert } from "lucide-react";
import { create } from "zustand";
import { Banner } from "../../../base/components/Banner";
import { Button } from "../../../base/components/Button";
import { ErrorNotice } from "../../../base/components/ErrorNotice";
import { FormDialog } from "../../../base/components/FormDialog";
import type { FailureProps } from "../../../extension/slots";
import { call } from "../../../host/client/calls";
import type { SnapshotId, Workspace, WorkspaceId } from "../../../host/generated";
import { useChanges } from "../../../model/changes";
import { usePlace } from "../../../model/place";
import { text } from "./messages";

/** The workspace that is asked about, with the files that were shown then. */
const useAsked = create<{ workspace: WorkspaceId; snapshot: SnapshotId } | null>(() => null);

function Allow({ workspace }: { workspace: WorkspaceId }) {
  const snapshot = useChanges(workspace).data?.snapshot;
  return (
    <Button
      disabled={!snapshot}
      onClick={() => snapshot && useAsked.setState({ workspace, snapshot }, true)}
    >
      {text.allow}
    </Button>
  );
}

export function ForeignBanner({ workspace }: { workspace?: Workspace }) {
  if (workspace?.foreign !== "readOnly" || workspace.state !== "present") return null;
  return (
    <Banner icon={ShieldAlert} message={text.foreign}>
      <Allow workspace={workspace.id} />
    </Banner>
  );
}

export function NotAllowed({ failure }: FailureProps) {
  const { workspace } = usePlace();
  return (
    <ErrorNotice failure={{ ...failure, hint: null }}>
      {workspace?.foreign === "readOnly" && <Allow workspace={workspace.id} />}
    </ErrorNotice>
  );
}

export function AllowDialog() {
  const asked = useAsked();
  const close = () => useAsked.setState(null, true);
  return (
    asked && (
      <FormDialog
        title={text.allowTitle}
        hint={text.allowHint}
        confirm={text.allowConfirm}
        act={() => call("request.allow", asked).then(close)}
        onClose={close}
      />
    )
  );
}
