import { GitMerge } from "lucide-react";
import { useState } from "react";
import * as z from "zod/mini";
import type { InWorkspace } from "../app/parts";
import { FileLabel, LineCounts, totals } from "../changes/FileLabel";
import { Button } from "../components/Button";
import { Dialog, DialogActions } from "../components/Dialog";
import { ErrorNotice, Notice } from "../components/ErrorNotice";
import { Field, Input, TextArea } from "../components/Field";
import { VirtualRows } from "../components/VirtualRows";
import type { Changes } from "../protocol/generated";
import { call } from "../protocol/host";
import { filesOf, refresh, useAction } from "../protocol/queries";
import { remembered } from "../state/remembered";
import styles from "./landing.module.css";
import { text } from "./messages";
import { Outcome } from "./Outcome";

const unsentMessage = remembered("draft.commit", z.nullable(z.string()), null);

const caretToEnd = (area: HTMLTextAreaElement | null) =>
  area?.setSelectionRange(area.value.length, area.value.length);

export function LandDialog(
  props: InWorkspace & { base: string; shown: Changes; working: boolean; onClose(): void },
) {
  const { workspace, onClose } = props;
  const [typedBranch, setTypedBranch] = useState("");
  const onto = typedBranch.trim() || undefined;
  const base = onto ?? props.base;
  // What was on show when the person asked, however the files change afterwards.
  const [{ snapshot, files }] = useState(props.shown);
  const message = unsentMessage.useValue(workspace.id) ?? workspace.title;
  const land = useAction(async (leaveSkipped: boolean) => {
    const landing = await call("workspace.land", {
      workspace: workspace.id,
      snapshot,
      message,
      leaveSkipped,
      onto,
    });
    if (landing.kind === "landed") unsentMessage.set(null, workspace.id);
    refresh(filesOf(workspace.id));
    return landing;
  });
  if (land.data) {
    return (
      <Outcome
        workspace={workspace}
        base={base}
        landing={land.data}
        landAgain={(leave) => land.mutate(leave || (land.variables ?? false))}
        onClose={onClose}
      />
    );
  }
  const ready = message.trim() !== "" && !land.isPending;
  const submit = () => ready && land.mutate(false);
  return (
    // Closing in mid-landing would hide how it ended.
    <Dialog title={text.title(base)} onClose={() => land.isPending || onClose()}>
      <Field label={text.message}>
        {(control) => (
          <TextArea
            {...control}
            rows={3}
            value={message}
            ref={caretToEnd}
            onChange={(event) => unsentMessage.set(event.target.value, workspace.id)}
            onKeyDown={(event) =>
              event.key === "Enter" && (event.metaKey || event.ctrlKey) && submit()
            }
          />
        )}
      </Field>
      {workspace.base === null && (
        <Field label={text.branch} hint={text.branchHint}>
          {(control) => (
            <Input
              {...control}
              value={typedBranch}
              onChange={(event) => setTypedBranch(event.target.value)}
            />
          )}
        </Field>
      )}
      <div className={styles.box}>
        <p className={styles.summary}>
          {text.summary(files.length)}
          <LineCounts {...totals(files)} />
        </p>
        <div style={{ height: Math.min(files.length, 6) * 28 + 8 }}>
          <VirtualRows rows={files} keyOf={(file) => file.path}>
            {(file) => (
              <div className={styles.file}>
                <FileLabel file={file} />
              </div>
            )}
          </VirtualRows>
        </div>
      </div>
      {props.working && !land.isPending && (
        <Notice tone="warning" message={text.working} hint={text.workingHint} />
      )}
      {land.error && <ErrorNotice failure={land.error} />}
      <DialogActions>
        <Button disabled={land.isPending} onClick={onClose}>
          {text.cancel}
        </Button>
        <Button
          variant="primary"
          icon={GitMerge}
          disabled={!ready}
          busy={land.isPending}
          onClick={submit}
        >
          {text.landOn(base)}
        </Button>
      </DialogActions>
    </Dialog>
  );
}
