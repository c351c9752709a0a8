import { GitMerge, GitPullRequest } from "lucide-react";
import { useState } from "react";
import * as z from "zod/mini";
import type { InWorkspace } from "../app/parts";
import { FileLabel, LineCounts, totals } from "../changes/FileLabel";
import { Button } from "../components/Button";
import { Dialog, DialogActions } from "../components/Dialog";
import { ErrorNotice, Notice } from "../components/ErrorNotice";
import { Field, Input, TextArea } from "../components/Field";
import { Segments } from "../components/Segments";
import { VirtualRows } from "../components/VirtualRows";
import type { Changes } from "../protocol/generated";
import { filesOf, useAnswer } from "../protocol/queries";
import { isSettled } from "../signals/marks";
import { useSignals } from "../signals/signals";
import { remembered } from "../state/remembered";
import { type Attempt, attempt } from "./attempts";
import styles from "./landing.module.css";
import { text } from "./messages";
import { Progress, Prospects } from "./Progress";
import { unsentMessage, useMessage } from "./useMessage";

/** For each project. */
const commitStyle = remembered("landing.commits", z.enum(["squash", "keep"]), "squash");

const caretToEnd = (area: HTMLTextAreaElement | null) =>
  area?.setSelectionRange(area.value.length, area.value.length);

interface Props extends InWorkspace {
  base: string;
  shown: Changes;
  working: boolean;
  attempt?: Attempt;
  onClose(): void;
}

export function LandDialog(props: Props) {
  const { workspace, onClose } = props;
  const { pending, wish, failure } = props.attempt ?? {};
  const [typedBranch, setTypedBranch] = useState("");
  const onto = typedBranch.trim() || undefined;
  const base = onto ?? props.base;
  // What was on show when the person asked, however the files change afterwards.
  const [{ snapshot, files: reviewed }] = useState(props.shown);
  // Task specs are reviewed, but never land.
  const files = reviewed.filter(({ path }) => !path.startsWith(".signalbox/context/"));
  const { message, drafting, undrafted } = useMessage(workspace, snapshot, !props.attempt);
  const plan = useAnswer(filesOf(workspace.id), "landing.plan", { workspace: workspace.id }).data;
  const request = useSignals(workspace.id)?.request;
  const style = commitStyle.useValue(workspace.project);
  if (pending) {
    return (
      <Dialog title={wish?.pushes ? text.pushing : text.landing(base)} onClose={onClose}>
        <Progress workspace={workspace} onClose={onClose} />
      </Dialog>
    );
  }
  const ready = message.trim() !== "";
  const keepCommits = style === "keep" && Boolean(plan?.commits);
  const submit = (pushes: boolean) =>
    ready && attempt(workspace, { snapshot, message, onto, keepCommits, pushes });
  const hint = drafting
    ? text.drafting
    : undrafted
      ? text.undrafted
      : text.messageHint(keepCommits);
  return (
    <Dialog title={text.title(base)} onClose={onClose}>
      <Field label={text.message} hint={hint}>
        {(control) => (
          <TextArea
            {...control}
            rows={4}
            value={message}
            ref={caretToEnd}
            onChange={(event) => unsentMessage.set(event.target.value, workspace.id)}
            onKeyDown={(event) =>
              event.key === "Enter" && (event.metaKey || event.ctrlKey) && submit(false)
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
      {plan && plan.commits > 0 && (
        <div className={styles.choice}>
          {text.ownCommits(plan.commits)}
          <Segments
            label={text.commits}
            value={style}
            options={[
              { value: "squash", label: text.squash },
              { value: "keep", label: text.keep },
            ]}
            onChange={(chosen) => commitStyle.set(chosen, workspace.project)}
          />
        </div>
      )}
      <div className={styles.box}>
        <p className={styles.summary}>
          {text.summary(files.length)}
          <LineCounts {...totals(files)} />
        </p>
        <div style={{ height: Math.min(files.length, 5) * 28 + 8 }}>
          <VirtualRows rows={files} keyOf={(file) => file.path}>
            {(file) => (
              <div className={styles.file}>
                <FileLabel file={file} />
              </div>
            )}
          </VirtualRows>
        </div>
      </div>
      <Prospects workspace={workspace} base={base} behind={plan?.behind ?? 0} />
      {props.working && <Notice tone="warning" message={text.working} hint={text.workingHint} />}
      {failure && <ErrorNotice failure={failure} />}
      <DialogActions>
        <Button onClick={onClose}>{text.cancel}</Button>
        {plan?.canPush && (
          <Button icon={GitPullRequest} disabled={!ready} onClick={() => submit(true)}>
            {request && !isSettled(request) ? text.pushAgain : text.push}
          </Button>
        )}
        <Button variant="primary" icon={GitMerge} disabled={!ready} onClick={() => submit(false)}>
          {text.landOn(base)}
        </Button>
      </DialogActions>
    </Dialog>
  );
}
