import { useQuery } from "@tanstack/react-query";
import { ExternalLink, GitMerge, GitPullRequest, RotateCw } from "lucide-react";
import { useState } from "react";
import { Button, IconButton } from "../../../base/components/Button";
import { EmptyState } from "../../../base/components/EmptyState";
import { Notice } from "../../../base/components/ErrorNotice";
import { MarkView } from "../../../base/components/Mark";
import { QueryView } from "../../../base/components/QueryView";
import { useAction } from "../../../base/components/useAction";
import { perform } from "../../../base/feedback/toasts";
import { openInBrowser } from "../../../base/platform/desktop";
import { features } from "../../../extension/api";
import { FailureNotice } from "../../../extension/FailureNotice";
import type { InWorkspace } from "../../../extension/slots";
import { Markdown } from "../../../extension/views/markdown/Markdown";
import { pullRequestMark } from "../../../extension/views/signals/marks";
import { call } from "../../../host/client/calls";
import { hostQuery } from "../../../host/client/queries";
import type { Changes, PullRequestPage } from "../../../host/generated";
import { useChanges } from "../../../model/changes";
import { useSignals } from "../../../model/signals";
import { askToLand } from "../land/attempts";
import { AutoFix, Checks, SendAll } from "./Checks";
import { MergeDialog } from "./MergeDialog";
import { text } from "./messages";
import styles from "./request.module.css";

export function RequestPane({ workspace }: InWorkspace) {
  const { id } = workspace;
  const changes = useChanges(id).data;
  const read = hostQuery(`review:${id}`, "request.read", { workspace: id });
  // Whether it is what the task holds goes by the files too.
  const queryKey = [...read.queryKey, changes?.snapshot];
  const query = useQuery({ ...read, queryKey, placeholderData: (last) => last });
  return (
    <QueryView query={query}>
      {(page) =>
        page ? (
          <Page workspace={workspace} page={page} changes={changes} />
        ) : (
          <EmptyState icon={GitPullRequest} title={text.none} hint={text.noneHint} />
        )
      }
    </QueryView>
  );
}

function Page({
  workspace,
  page,
  changes,
}: InWorkspace & { page: PullRequestPage; changes?: Changes }) {
  const { id, foreign } = workspace;
  const { request, requestProblem } = useSignals(id) ?? {};
  const isOpen = page.state === "open" || page.state === "draft";
  const isFixable = isOpen && !foreign;
  const [isMerging, setMerging] = useState(false);
  const look = useAction(() => call("request.refresh", { workspace: id }));
  const ready = useAction(() => call("request.ready", { workspace: id }));
  const problem = requestProblem ?? ready.error ?? look.error;
  // The person knows their own, and comes for its checks and comments.
  const description = page.description.length > 0 && (
    <section aria-label={text.description}>
      <h3>{text.description}</h3>
      <Markdown blocks={page.description} />
    </section>
  );
  function lookAgain() {
    ready.reset();
    look.mutate();
  }
  return (
    <article className={styles.page} aria-label={text.pullRequest}>
      <div>
        <header>
          <h2>
            <bdi>{page.title}</bdi>
          </h2>
          <p>
            {request && <MarkView {...pullRequestMark(request, requestProblem)} />}
            <span>{text.byInto(page.author, page.base)}</span>
          </p>
          <div className={styles.actions}>
            {page.state === "draft" && (
              <Button variant="primary" busy={ready.isPending} onClick={() => ready.mutate()}>
                {text.markReady}
              </Button>
            )}
            {page.state === "open" && (
              <Button
                variant={foreign || request?.checks === "failed" ? "plain" : "primary"}
                icon={GitMerge}
                disabled={!page.isCurrent}
                onClick={() => setMerging(true)}
              >
                {text.merge}
              </Button>
            )}
            {isFixable && <SendAll workspace={id} page={page} />}
            <IconButton
              icon={RotateCw}
              label={text.refresh}
              busy={look.isPending}
              onClick={lookAgain}
            />
            <IconButton
              icon={ExternalLink}
              label={text.openPage}
              onClick={() => perform(() => openInBrowser(page.url))}
            />
          </div>
        </header>
        {problem && <FailureNotice failure={problem} onRetry={lookAgain} />}
        {isOpen && !page.isCurrent && (
          <Notice tone="warning" message={foreign ? text.edited : text.notPushed}>
            {!foreign && <Button onClick={() => askToLand(id)}>{text.push}</Button>}
          </Notice>
        )}
        {foreign && description}
        <section aria-label={text.checks}>
          <h3>{text.checks}</h3>
          <Checks workspace={id} checks={page.checks} isFixable={isFixable} />
          {isFixable && <AutoFix workspace={id} page={page} />}
        </section>
        <section aria-label={text.threads}>
          <h3>{text.threads}</h3>
          {page.threads.length === 0 && <p className={styles.faint}>{text.noThreads}</p>}
          <div>
            <features.Threads workspace={id} comments={page.threads} />
          </div>
        </section>
        {!foreign && description}
      </div>
      {isMerging && changes && (
        <MergeDialog
          workspace={workspace}
          page={page}
          shown={changes}
          onClose={() => setMerging(false)}
        />
      )}
    </article>
  );
}
