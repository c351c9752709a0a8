import {
  ChevronRight,
  CircleCheck,
  CirclePause,
  CircleX,
  MessageCircleQuestion,
} from "lucide-react";
import type { CallStep } from "../chat/rows";
import { Steps } from "../chat/Steps";
import { Elapsed } from "../components/Clock";
import { Spinner } from "../components/Spinner";
import { money } from "../language/format";
import type { ChatId, ChatSummary } from "../protocol/generated";
import { openChat, useChildren } from "./family";
import { text } from "./messages";
import styles from "./team.module.css";

const icons = {
  asking: MessageCircleQuestion,
  succeeded: CircleCheck,
  failed: CircleX,
  aborted: CirclePause,
  interrupted: CirclePause,
};

/** A child in one line, which opens its transcript. */
export function Child({ chat }: { chat: ChatSummary }) {
  const { state, cost, parent } = chat;
  const standing = state.kind === "resting" ? (state.last ?? "waiting") : state.kind;
  const Icon = standing === "working" || standing === "waiting" ? undefined : icons[standing];
  const facts = [parent && text.ties[parent.tie], text.standings[standing], cost && money(cost)];
  return (
    <button
      type="button"
      className={styles.child}
      data-standing={standing}
      title={text.openTranscript}
      onClick={() => openChat(chat)}
    >
      {Icon ? <Icon aria-hidden /> : <Spinner />}
      <strong>{chat.role}</strong>
      <span className="truncate">
        {parent?.tie === "review" ? text.reviewOfChanges : chat.title}
      </span>
      <span className={styles.facts}>
        {facts.filter(Boolean).join(" · ")}
        {state.kind === "working" && (
          <>
            {" · "}
            <Elapsed since={state.since} />
          </>
        )}
      </span>
      <ChevronRight aria-hidden />
    </button>
  );
}

/** A `subagent` call. One that started no child, or whose child is gone, shows as any other. */
export function Delegation(props: { chat: ChatId; seq: number; step: CallStep; live: boolean }) {
  const { chat, seq, step } = props;
  const child = useChildren(chat).find(
    ({ parent }) => parent?.call?.seq === seq && parent.call.id === step.id,
  );
  if (!child) return <Steps chat={chat} id={step.key} steps={[step]} live={props.live} />;
  return (
    <div className={styles.card}>
      <Child chat={child} />
    </div>
  );
}
