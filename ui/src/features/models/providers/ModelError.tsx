import { ArrowLeftRight, Plug, Settings } from "lucide-react";
import { Button } from "../../../base/components/Button";
import { ErrorNotice } from "../../../base/components/ErrorNotice";
import { reportFailure } from "../../../base/feedback/toasts";
import type { FailureProps } from "../../../extension/slots";
import { call } from "../../../host/client/calls";
import type { ErrorCode } from "../../../host/generated";
import { useAgent } from "../../../model/models";
import { useOverview } from "../../../model/overview";
import { AgentError } from "../agents/AgentError";
import { openAgentSettings } from "../agents/list";
import { openModelSettings } from "./list";
import { ModelPicker } from "./ModelPicker";
import { text } from "./messages";

const ofTheProvider: ErrorCode[] = ["noModel", "auth", "credit", "unreachable", "provider"];
const fixedInSettings: ErrorCode[] = [...ofTheProvider, "keychain", "config"];
const fixedByAnotherModel: ErrorCode[] = [...ofTheProvider, "overflow", "rateLimited"];

export const MODEL_ERRORS: ErrorCode[] = [
  ...fixedInSettings,
  ...fixedByAnotherModel,
  "agent",
  "agentSignIn",
];

/** An error with the buttons that can fix it. Those that act on `chat` then call `onRetry`. */
export function ModelError(props: FailureProps) {
  const { failure, onRetry, chat } = props;
  const { code } = failure;
  const model = useOverview(({ chats }) => chat && chats[chat]?.settings.model);
  const agent = useAgent(model);
  const retry = () => onRetry?.();
  const anotherModel = chat && model && (
    <ModelPicker
      value={model}
      trigger={<Button icon={ArrowLeftRight}>{text.changeModel}</Button>}
      onChange={(model) =>
        call("chat.configure", { chat, settings: { model } }).then(retry, reportFailure)
      }
    />
  );
  if (code === "agent" || code === "agentSignIn") {
    return (
      <AgentError agent={agent} failure={failure} onRetry={onRetry}>
        {anotherModel}
        <Button icon={Settings} onClick={openAgentSettings}>
          {text.openSettings}
        </Button>
      </AgentError>
    );
  }

  return (
    <ErrorNotice failure={failure} onRetry={onRetry}>
      {fixedByAnotherModel.includes(code) && anotherModel}
      {fixedInSettings.includes(code) && (
        <Button icon={code === "noModel" ? Plug : Settings} onClick={openModelSettings}>
          {code === "noModel" ? text.connectModel : text.openSettings}
        </Button>
      )}
    </ErrorNotice>
  );
}
