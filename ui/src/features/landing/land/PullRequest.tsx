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
import { useAllSignals, useSignals } from "../../../model/signals";
import { text } from "./messages";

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

/** Asks the forge on return to the window, where the person may just have merged. The host polls. */
export function FollowPullRequests() {
  const open = useAllSignals(
    useShallow(({ workspaces }) =>
      workspaces.flatMap((each) =>
        each.request && !isSettled(each.request) ? each.workspace : [],
      ),
    ),
  );
  useEffect(() => {
    // Offline, the last known state stays.
    function refreshAll() {
      for (const workspace of open) call("request.refresh", { workspace }).catch(() => {});
    }
    window.addEventListener("focus", refreshAll);
    return () => window.removeEventListener("focus", refreshAll);
  }, [open]);
  return null;
}
