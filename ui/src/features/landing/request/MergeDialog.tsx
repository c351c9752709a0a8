import { useState } from "react";
import { Button } from "../../../base/components/Button";
import { Notice } from "../../../base/components/ErrorNotice";
import { FormDialog } from "../../../base/components/FormDialog";
import { Segments } from "../../../base/components/Segments";
import { ShortList } from "../../../base/components/ShortList";
import { toast } from "../../../base/feedback/toasts";
import { features } from "../../../extension/api";
import type { InWorkspace } from "../../../extension/slots";
import { FileLabel } from "../../../extension/views/changes/FileLabel";
import { call } from "../../../host/client/calls";
import { filesOf, refresh } from "../../../host/client/queries";
import type { Changes, Merging, PullRequestPage } from "../../../host/generated";
import { taskFiles } from "../land/plan";
import { text } from "./messages";

/** Merges what was shown when it opened, and nothing that came after. */
export function MergeDialog(
  props: InWorkspace & { page: PullRequestPage; shown: Changes; onClose(): void },
) {
  const { workspace, page, onClose } = props;
  const [{ snapshot, files }] = useState(props.shown);
  const [head] = useState(page.head);
  const [method, setMethod] = useState(page.methods[0]);
  const [refusal, setRefusal] = useState<Exclude<Merging, { kind: "merged" }>>();
  const ignoreChecks = refusal?.kind === "checksFailed" || refusal?.kind === "checksPending";

  async function merge() {
    const merging = await call("request.merge", {
      workspace: workspace.id,
      method,
      snapshot,
      ignoreChecks,
    });
    refresh(filesOf(workspace.id));
    if (merging.kind !== "merged") return setRefusal(merging);
    toast({ message: text.merged(merging.base) });
    onClose();
  }
  function review() {
    onClose();
    features.showReview(workspace.id);
  }
  const landing = taskFiles(files);
  return (
    <FormDialog
      title={text.mergeTitle(page.base)}
      hint={text.mergeHint(head?.slice(0, 7) ?? "")}
      confirm={ignoreChecks ? text.mergeAnyway : text.mergeConfirm}
      disabled={refusal && !ignoreChecks}
      act={merge}
      onClose={onClose}
    >
      {method && (
        <Segments
          label={text.method}
          value={method}
          options={page.methods.map((value) => ({ value, label: text.methods[value] }))}
          onChange={setMethod}
        />
      )}
      <ShortList
        heading={text.files(landing.length)}
        rows={landing}
        keyOf={({ path }) => path}
        maxRows={5}
      >
        {(file) => <FileLabel file={file} />}
      </ShortList>
      {refusal && (
        <Notice tone="warning" message={text.notMerged} hint={explain(refusal)}>
          {(refusal.kind === "stale" || refusal.kind === "unreviewed") && (
            <Button onClick={review}>{text.review}</Button>
          )}
        </Notice>
      )}
    </FormDialog>
  );
}

function explain(refusal: Exclude<Merging, { kind: "merged" }>): string {
  const say = text.refusals;
  switch (refusal.kind) {
    case "stale":
    case "notPushed":
    case "draft":
    case "closed":
      return say[refusal.kind];
    case "unreviewed":
      return say.unreviewed(refusal.base);
    case "stacked":
      return say.stacked(refusal.parent);
    case "checksFailed":
    case "checksPending":
      return say[refusal.kind](refusal.names);
  }
}
