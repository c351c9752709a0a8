import { ArrowLeftRight, Plug, Settings } from "lucide-react";
import { AgentError } from "../agents/AgentError";
import { openAgentSettings, useAgent } from "../agents/list";
import { Button } from "../components/Button";
import { ErrorNotice } from "../components/ErrorNotice";
import { reportFailure } from "../components/toasts";
import type { Failure } from "../protocol/failure";
import type { ChatId, ErrorCode } from "../protocol/generated";
import { call } from "../protocol/host";
import { useOverview } from "../state/overview";
import { RaiseCap } from "../usage/RaiseCap";
import { openModelSettings } from "./list";
import { ModelPicker } from "./ModelPicker";
import { text } from "./messages";

const ofTheProvider: ErrorCode[] = ["noModel", "auth", "credit", "unreachable", "provider"];
const mendedInSettings: ErrorCode[] = [...ofTheProvider, "keychain", "config"];
const mendedByAnotherModel: ErrorCode[] = [...ofTheProvider, "overflow", "rateLimited"];

/** An error with the buttons that can mend it. Those that act on `chat` then call `onRetry`. */
export function ModelError(props: { failure: Failure; onRetry?(): unknown; chat?: ChatId }) {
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
  if (code === "capReached" && chat) {
    return (
      <ErrorNotice failure={{ ...failure, hint: text.capHint }}>
        <RaiseCap chat={chat} onGoOn={retry} />
      </ErrorNotice>
    );
  }
  return (
    <ErrorNotice failure={failure} onRetry={onRetry}>
      {mendedByAnotherModel.includes(code) && anotherModel}
      {mendedInSettings.includes(code) && (
        <Button icon={code === "noModel" ? Plug : Settings} onClick={openModelSettings}>
          {code === "noModel" ? text.connectModel : text.openSettings}
        </Button>
      )}
    </ErrorNotice>
  );
}
