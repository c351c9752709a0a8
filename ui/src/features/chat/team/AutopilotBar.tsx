import { Check, Circle, CircleCheck, CircleDot, CircleX, Pause, Play, X } from "lucide-react";
import { Button, IconButton } from "../../../base/components/Button";
import { ErrorNotice } from "../../../base/components/ErrorNotice";
import { Spinner } from "../../../base/components/Spinner";
import { useAction } from "../../../base/components/useAction";
import { money } from "../../../base/i18n/format";
import { features } from "../../../extension/api";
import { FailureNotice } from "../../../extension/FailureNotice";
import { call } from "../../../host/client/calls";
import type { Autopilot, ChatSummary, Ending } from "../../../host/generated";
import { isWorking, stopChat } from "../../../model/chats";
import styles from "./autopilot.module.css";
import { text } from "./messages";
import { progressOf } from "./progress";

const marks = { ahead: Circle, here: CircleDot, passed: CircleCheck, failed: CircleX };

export function AutopilotBar({ chat, autopilot }: { chat: ChatSummary; autopilot: Autopilot }) {
  const { stage, halt, round, mostRounds } = autopilot;
  const act = useAction((verb: "approve" | "resume" | "end") =>
    call(`autopilot.${verb}`, { chat: chat.id }),
  );
  const working = isWorking(chat);
  // A change to the plan that a quit cut short is no plan to approve.
  const cut = chat.state.kind === "resting" && chat.state.last === "interrupted";
  const stopped =
    halt ?? (cut && stage.kind === "approval" ? ({ kind: "interrupted" } as const) : null);
  const halted = working || stage.kind === "ended" ? null : stopped;
  const approves = stage.kind === "approval" && !working && !halted;
  const moving = stage.kind !== "ended" && !approves && !halted;
  const cap = chat.settings.maxCost;
  const facts = [
    round > 0 && text.round(round, mostRounds),
    chat.cost === null ? text.unpriced : cap != null && text.spent(money(chat.cost), money(cap)),
  ];
  const failure = halted?.kind === "failed" ? halted.error : null;
  const resume = () => act.mutate("resume");
  return (
    <section className={styles.bar} aria-label={text.autopilot}>
      <header>
        <strong>{text.autopilot}</strong>
        <ol>
          {progressOf(stage).map(([phase, status]) => {
            const Mark = marks[status];
            return (
              <li key={phase} data-status={status} aria-current={status === "here" && "step"}>
                {status === "here" && moving && chat.state.kind !== "asking" ? (
                  <Spinner />
                ) : (
                  <Mark role="img" aria-label={text.marks[status]} />
                )}
                {text.phases[phase]}
              </li>
            );
          })}
        </ol>
        <span>{facts.filter(Boolean).join(" · ")}</span>
        <IconButton
          icon={X}
          label={stage.kind === "ended" ? text.dismiss : text.end}
          onClick={() => act.mutate("end")}
        />
      </header>
      <div className={styles.now}>
        <p role="status">
          {halted
            ? text.halts[halted.kind]
            : stage.kind === "ended"
              ? ending(stage.ending)
              : text.stages[stage.kind === "approval" && working ? "planning" : stage.kind]}
        </p>
        {approves && (
          <Button
            variant="primary"
            icon={Check}
            busy={act.isPending}
            onClick={() => act.mutate("approve")}
          >
            {text.approve}
          </Button>
        )}
        {moving && (
          <Button icon={Pause} onClick={() => stopChat(chat.id)}>
            {text.pause}
          </Button>
        )}
        {halted && !failure && (
          <Button icon={Play} busy={act.isPending} onClick={resume}>
            {text.resume}
          </Button>
        )}
        {stage.kind === "ended" && stage.ending.kind !== "noChanges" && (
          <Button variant="primary" onClick={() => features.showReview(chat.workspace)}>
            {text.toReview}
          </Button>
        )}
      </div>
      {failure &&
        (failure.code === "capReached" ? (
          <FailureNotice failure={failure} chat={chat.id} onRetry={resume} />
        ) : (
          <FailureNotice failure={failure} onRetry={resume} />
        ))}
      {act.error && <ErrorNotice failure={act.error} />}
    </section>
  );
}

function ending(how: Ending): string {
  switch (how.kind) {
    case "clean":
      return how.checked ? text.endings.clean : text.endings.unchecked;
    case "checkFails":
      return text.endings.checkFails;
    case "findings":
      return text.endings.findings(how.count);
    case "noChanges":
      return text.endings.noChanges;
  }
}
