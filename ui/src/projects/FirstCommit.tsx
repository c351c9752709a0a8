import { Button } from "../components/Button";
import { ErrorNotice, Notice } from "../components/ErrorNotice";
import { explained } from "../components/explained";
import type { Failure } from "../protocol/failure";
import type { ProjectId } from "../protocol/generated";
import { call } from "../protocol/host";
import { useAction } from "../protocol/queries";
import { text } from "./messages";

/** The way on from a `noCommits` failure. */
export function FirstCommit(props: { project: ProjectId; failure: Failure; onDone(): void }) {
  const commit = useAction(() =>
    call("project.firstCommit", { project: props.project }).then(props.onDone),
  );
  if (commit.error) return <ErrorNotice failure={commit.error} onRetry={commit.mutate} />;
  return (
    <Notice tone="warning" message={explained(props.failure).message} hint={text.firstCommitHint}>
      <Button busy={commit.isPending} onClick={() => commit.mutate()}>
        {text.firstCommit}
      </Button>
    </Notice>
  );
}
