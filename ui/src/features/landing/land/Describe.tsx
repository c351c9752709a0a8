import { useQuery } from "@tanstack/react-query";
import { GitPullRequest } from "lucide-react";
import { useState } from "react";
import { Button } from "../../../base/components/Button";
import { Dialog, DialogActions } from "../../../base/components/Dialog";
import { binder, Checkbox, Field, Input, TextArea } from "../../../base/components/Field";
import type { InWorkspace } from "../../../extension/slots";
import { call } from "../../../host/client/calls";
import { hostQuery } from "../../../host/client/queries";
import type { ProjectId, SnapshotId } from "../../../host/generated";
import type { Proposal } from "./attempts";
import { text } from "./messages";
import { unsentDescription } from "./useMessage";

export async function isSignedIn(project: ProjectId): Promise<boolean> {
  // The push says what is wrong with the forge.
  const status = await call("forge.status", { project }, true).catch(() => null);
  return Boolean(status?.account);
}

interface Props extends InWorkspace {
  snapshot: SnapshotId;
  message: string;
  onPush(proposal: Proposal): void;
  onBack(): void;
  onClose(): void;
}

/** The title and text of a new pull request, which the person reads before they are posted. */
export function Describe({ workspace: { id }, snapshot, message, onPush, onBack, onClose }: Props) {
  const typed = unsentDescription.useValue(id);
  const [isDraft, setDraft] = useState(false);
  const ask = hostQuery("fixed", "request.draft", { workspace: id });
  // A draft costs money, so the same files get only one.
  const draft = useQuery({
    ...ask,
    queryKey: [...ask.queryKey, snapshot],
    gcTime: 60 * 60_000,
    enabled: typed === null,
  });
  const { title, body } = typed ?? draft.data ?? { title: message.split("\n")[0] ?? "", body: "" };
  const isDrafting = typed === null && draft.isFetching;
  const isUndrafted = typed === null && Boolean(draft.error ?? draft.data?.problem);
  const bind = binder({ title, body }, (next) => unsentDescription.set(next, id));
  return (
    <Dialog title={text.describe} wide onClose={onClose}>
      <Field label={text.requestTitle}>
        {(control) => <Input {...control} {...bind("title")} />}
      </Field>
      <Field
        label={text.description}
        hint={isDrafting ? text.drafting : isUndrafted ? text.undescribed : text.descriptionHint}
      >
        {(control) => <TextArea {...control} rows={12} {...bind("body")} />}
      </Field>
      <Checkbox
        label={text.asDraft}
        checked={isDraft}
        onChange={({ target }) => setDraft(target.checked)}
      />
      <DialogActions sticky>
        <Button onClick={onBack}>{text.back}</Button>
        <Button
          variant="primary"
          icon={GitPullRequest}
          disabled={isDrafting || title.trim() === ""}
          onClick={() =>
            onPush({ request: isDraft ? "draft" : "open", description: { title, body } })
          }
        >
          {text.pushAndOpen}
        </Button>
      </DialogActions>
    </Dialog>
  );
}
