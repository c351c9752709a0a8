import { Button } from "../../../base/components/Button";
import { ErrorNotice, Notice } from "../../../base/components/ErrorNotice";
import { useAction } from "../../../base/components/useAction";
import { describeFailure } from "../../../base/feedback/describeFailure";
import type { FailureProps } from "../../../extension/slots";
import { call } from "../../../host/client/calls";
import type { ProjectId } from "../../../host/generated";
import { text } from "./messages";

/** The way on from a `noCommits` failure. */
export function FirstCommit({ failure, project, onRetry }: FailureProps) {
  const commit = useAction(async (project: ProjectId) => {
    await call("project.firstCommit", { project });
    onRetry?.();
  });
  if (!project) return <ErrorNotice failure={failure} onRetry={onRetry} />;
  if (commit.error)
    return <ErrorNotice failure={commit.error} onRetry={() => commit.mutate(project)} />;
  return (
    <Notice tone="warning" message={describeFailure(failure).message} hint={text.firstCommitHint}>
      <Button busy={commit.isPending} onClick={() => commit.mutate(project)}>
        {text.firstCommit}
      </Button>
    </Notice>
  );
}
