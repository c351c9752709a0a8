import { Button } from "../../../base/components/Button";
import { MarkView } from "../../../base/components/Mark";
import { Tooltip } from "../../../base/components/Tooltip";
import type { InWorkspace } from "../../../extension/slots";
import { pullRequestMark } from "../../../extension/views/signals/marks";
import { text as signals } from "../../../extension/views/signals/messages";
import { useSignals } from "../../../model/signals";
import { showRequest } from "../land/showRequest";
import { text } from "./messages";

export function RequestButton({ workspace }: InWorkspace) {
  const { request, requestProblem } = useSignals(workspace.id) ?? {};
  if (!request) return null;
  return (
    <Tooltip label={text.show}>
      <Button variant="quiet" onClick={() => showRequest(workspace.id)}>
        <MarkView
          {...pullRequestMark(request, requestProblem)}
          word={signals.pullRequest(request)}
        />
      </Button>
    </Tooltip>
  );
}
