// Someone else's code, which runs only once the person allows it.
import { ShieldAlert } from "lucide-react";
import { create } from "zustand";
import { Banner } from "../../../base/components/Banner";
import { Button } from "../../../base/components/Button";
import { ErrorNotice } from "../../../base/components/ErrorNotice";
import { FormDialog } from "../../../base/components/FormDialog";
import type { FailureProps } from "../../../extension/slots";
import { call } from "../../../host/client/calls";
import type { Workspace, WorkspaceId } from "../../../host/generated";
import { usePlace } from "../../../model/place";
import { text } from "./messages";

const useAsked = create<WorkspaceId | null>(() => null);

export function ForeignBanner({ workspace }: { workspace?: Workspace }) {
  if (workspace?.foreign !== "readOnly" || workspace.state !== "present") return null;
  return (
    <Banner icon={ShieldAlert} message={text.foreign}>
      <Button onClick={() => useAsked.setState(workspace.id)}>{text.allow}</Button>
    </Banner>
  );
}

export function NotAllowed({ failure }: FailureProps) {
  const { workspace } = usePlace();
  return (
    <ErrorNotice failure={{ ...failure, hint: null }}>
      {workspace?.foreign === "readOnly" && (
        <Button onClick={() => useAsked.setState(workspace.id)}>{text.allow}</Button>
      )}
    </ErrorNotice>
  );
}

export function AllowDialog() {
  const workspace = useAsked();
  const close = () => useAsked.setState(null);
  return (
    workspace && (
      <FormDialog
        title={text.allowTitle}
        hint={text.allowHint}
        confirm={text.allowConfirm}
        act={() => call("request.allow", { workspace }).then(close)}
        onClose={close}
      />
    )
  );
}
