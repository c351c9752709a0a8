import { Button } from "../../../base/components/Button";
import { Elapsed, useNow } from "../../../base/components/Clock";
import { Notice } from "../../../base/components/ErrorNotice";
import { Spinner } from "../../../base/components/Spinner";
import { describeFailure } from "../../../base/feedback/describeFailure";
import { duration } from "../../../base/i18n/format";
import type { Activity, ChatSummary } from "../../../host/generated";
import { stopChat } from "../../../model/chats";
import { useScript } from "../../../model/signals";
import { QuestionCard } from "../questions/Questions";
import styles from "./chat.module.css";
import { text } from "./messages";

export function ActivityLine({ chat, activity }: { chat: ChatSummary; activity: Activity | null }) {
  const { id, state } = chat;
  const settingUp = useScript(chat.workspace, "setup")?.state?.kind === "running";
  const waiting = settingUp ? text.waitingForSetup : text.waiting;
  if (state.kind === "resting") return null;
  if (state.kind === "asking") {
    return (
      <div className={styles.row}>
        <QuestionCard key={state.question.id} chat={id} question={state.question} />
      </div>
    );
  }
  return (
    <div className={styles.row}>
      {activity?.kind === "retrying" && (
        <Notice tone="warning" {...describeFailure(activity.cause)}>
          <Button onClick={() => stopChat(id)}>{text.cancel}</Button>
        </Notice>
      )}
      <div className={styles.activity}>
        <Spinner />
        <span role="status" aria-live={activity?.kind === "retrying" ? "off" : "polite"}>
          {state.kind === "waiting" ? waiting : <Doing activity={activity} />}
        </span>
        {state.kind === "working" && activity?.kind !== "retrying" && (
          <span>
            <Elapsed since={state.since} />
          </span>
        )}
        {activity?.kind === "thinking" && <em className="truncate">{activity.tail}</em>}
      </div>
    </div>
  );
}

function Doing({ activity }: { activity: Activity | null }) {
  if (!activity) return text.working;
  switch (activity.kind) {
    case "asking":
      return text.asking;
    case "thinking":
      return text.thinking;
    case "calling":
      return text.calling(activity.tool);
    case "compacting":
      return text.compacting;
    case "retrying":
      return <Countdown key={activity.until} {...activity} />;
  }
}

function Countdown({ attempt, until }: { attempt: number; until: number }) {
  const left = until - useNow();
  return left > 500 ? text.retryingIn(duration(left), attempt) : text.retrying;
}
