import { useEffect } from "react";
import { useShallow } from "zustand/shallow";
import { Button } from "../../../base/components/Button";
import { MarkView } from "../../../base/components/Mark";
import { Tooltip } from "../../../base/components/Tooltip";
import { reportFailure } from "../../../base/feedback/toasts";
import { openInBrowser } from "../../../base/platform/desktop";
import type { InWorkspace } from "../../../extension/slots";
import { isSettled, pullRequestMark } from "../../../extension/views/signals/marks";
import { text as signals } from "../../../extension/views/signals/messages";
import { call } from "../../../host/client/calls";
import { signalsOf, useAllSignals, useSignals } from "../../../model/signals";
import { text } from "./messages";

const WHILE_CHECKS_RUN = 60_000;

export function PullRequestButton({ workspace }: InWorkspace) {
  const pullRequest = useSignals(workspace.id)?.request;
  if (!pullRequest) return null;
  return (
    <Tooltip label={text.openPullRequest}>
      <Button variant="quiet" onClick={() => openInBrowser(pullRequest.url).catch(reportFailure)}>
        <MarkView {...pullRequestMark(pullRequest)} word={signals.pullRequest(pullRequest)} />
      </Button>
    </Tooltip>
  );
}

/** A forge tells nobody, so it is asked on return to the window, and while its checks run. */
export function FollowPullRequests() {
  const open = useAllSignals(
    useShallow(({ workspaces }) =>
      workspaces.flatMap((each) =>
        each.request && !isSettled(each.request) ? each.workspace : [],
      ),
    ),
  );
  useEffect(() => {
    if (open.length === 0) return;
    // Offline, the last known state stays shown.
    const ask = (workspace: string) => void call("request.refresh", { workspace }).catch(() => {});
    const askAll = () => open.forEach(ask);
    // Checks are often not listed yet just after a push.
    let fresh = true;
    const timer = setInterval(() => {
      if (document.hidden) return;
      open.filter((id) => fresh || signalsOf(id)?.request?.checks === "pending").forEach(ask);
      fresh = false;
    }, WHILE_CHECKS_RUN);
    askAll();
    window.addEventListener("focus", askAll);
    return () => {
      clearInterval(timer);
      window.removeEventListener("focus", askAll);
    };
  }, [open]);
  return null;
}
