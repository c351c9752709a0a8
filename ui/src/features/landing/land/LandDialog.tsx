import { GitMerge, GitPullRequest } from "lucide-react";
import { useState } from "react";
import { Button } from "../../../base/components/Button";
import { Dialog, DialogActions } from "../../../base/components/Dialog";
import { Field, TextArea } from "../../../base/components/Field";
import { ShortList } from "../../../base/components/ShortList";
import { useAction } from "../../../base/components/useAction";
import { byTouch } from "../../../base/platform/where";
import { FailureNotice } from "../../../extension/FailureNotice";
import { contributed } from "../../../extension/registry";
import { Slot } from "../../../extension/Slot";
import type { InWorkspace } from "../../../extension/slots";
import { FileLabel, LineCounts, totals } from "../../../extension/views/changes/FileLabel";
import type { Changes } from "../../../host/generated";
import { useOpenRequest } from "../../../model/signals";
import { type Attempt, attempt, type Proposal } from "./attempts";
import { Carried, CommitChoice, useCommitStyle } from "./Commits";
import { Describe, isSignedIn } from "./Describe";
import { text } from "./messages";
import { LandingForecast, Progress } from "./Progress";
import { taskFiles } from "./plan";
import { SettingsProblems } from "./SettingsProblems";
import { TargetField } from "./TargetField";
import { Unfinished } from "./Unfinished";
import { unsentMessage, useMessage } from "./useMessage";
import { useTarget } from "./useTarget";

const caretToEnd = (area: HTMLTextAreaElement | null) =>
  area?.setSelectionRange(area.value.length, area.value.length);

interface Props extends InWorkspace {
  shown: Changes;
  attempt?: Attempt;
  onClose(): void;
}

export function LandDialog(props: Props) {
  const { workspace, onClose } = props;
  const { options, failure } = props.attempt ?? {};
  // What was shown when the person asked, however the files change afterwards.
  const [{ snapshot, base, files: reviewed }] = useState(props.shown);
  const files = taskFiles(reviewed);
  const { message, drafting, undrafted } = useMessage(workspace, snapshot, !props.attempt);
  const target = useTarget(workspace.id, options?.onto);
  const hasRequest = Boolean(useOpenRequest(workspace.id));
  const [isDescribing, setDescribing] = useState(false);
  // Without a token, the description is written on the forge's own page.
  const push = useAction(async () => {
    if (!hasRequest && (await isSignedIn(workspace.project))) setDescribing(true);
    else submit(true);
  });
  const style = useCommitStyle(workspace, target.query.data);
  if (props.attempt?.pending) {
    const title = options?.pushes ? text.pushing : text.landing(props.attempt.target);
    return (
      <Dialog title={title} onClose={onClose}>
        <Progress workspace={workspace} onClose={onClose} />
      </Dialog>
    );
  }
  const { branch, onto } = target;
  const plan = target.query.data;
  const ready = message.trim() !== "" && target.isConfirmed;
  const commits = { keepCommits: style === "keep", commitSteps: style === "steps" };
  function submit(pushes: boolean, proposal?: Proposal) {
    if (!ready || !branch) return;
    void attempt(workspace, branch, {
      snapshot,
      base,
      message,
      onto,
      ...commits,
      pushes,
      ...proposal,
    });
  }
  if (isDescribing) {
    return (
      <Describe
        workspace={workspace}
        snapshot={snapshot}
        message={message}
        onBack={() => setDescribing(false)}
        onClose={onClose}
        onPush={(proposal) => {
          setDescribing(false);
          submit(true, proposal);
        }}
      />
    );
  }
  const styleHint = style === "steps" ? text.afterSteps : text.messageHint(style === "keep");
  const hint = drafting ? text.drafting : undrafted ? text.undrafted : styleHint;
  return (
    <Dialog title={hasRequest ? text.pushTitle : text.title} onClose={onClose}>
      {failure && <FailureNotice failure={failure} />}
      <Unfinished workspace={workspace} plan={plan} />
      <SettingsProblems workspace={workspace} problems={plan?.problems ?? []} />
      <Field label={text.message} hint={hint}>
        {(control) => (
          <TextArea
            {...control}
            rows={3}
            autoFocus={!byTouch}
            value={message}
            ref={caretToEnd}
            onChange={(event) => unsentMessage.set(event.target.value, workspace.id)}
            onKeyDown={(event) =>
              event.key === "Enter" && (event.metaKey || event.ctrlKey) && submit(hasRequest)
            }
          />
        )}
      </Field>
      <TargetField workspace={workspace} target={target} />
      {plan && <CommitChoice workspace={workspace} plan={plan} />}
      {plan && branch && <Carried commits={plan.carried} />}
      <ShortList
        heading={
          <>
            {text.summary(files.length)}
            <LineCounts {...totals(files)} />
          </>
        }
        rows={files}
        keyOf={(file) => file.path}
        maxRows={5}
      >
        {(file) => <FileLabel file={file} />}
      </ShortList>
      <Slot views={contributed("landingFiles")} props={{ workspace: workspace.id }} />

      <DialogActions sticky>
        <Button onClick={onClose}>{text.cancel}</Button>
        {plan?.canPush && (
          <Button
            variant={hasRequest ? "primary" : "plain"}
            icon={GitPullRequest}
            busy={push.isPending}
            disabled={!ready}
            onClick={() => push.mutate()}
          >
            {hasRequest ? text.pushAgain : text.push}
          </Button>
        )}
        <Button
          variant={hasRequest ? "plain" : "primary"}
          icon={GitMerge}
          disabled={!ready}
          onClick={() => submit(false)}
        >
          <span className="truncate">{branch ? text.landOn(branch) : text.land}</span>
        </Button>
        {/* Under the buttons, because its lines come late and must not move them. */}
        <LandingForecast workspace={workspace} plan={plan} />
      </DialogActions>
    </Dialog>
  );
}
