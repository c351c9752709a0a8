import { MessageCircleQuestion, ShieldQuestion } from "lucide-react";
import { Button } from "../../../base/components/Button";
import { ErrorNotice } from "../../../base/components/ErrorNotice";
import { Scrollable } from "../../../base/components/Scrollable";
import { useAction } from "../../../base/components/useAction";
import { call } from "../../../host/client/calls";
import type { ChatId, Question } from "../../../host/generated";
import { text } from "./messages";
import styles from "./questions.module.css";

const APPROVALS = new Map([
  ["Allow", text.allow],
  ["Allow in this chat", text.allowInChat],
  ["Always allow in this project", text.allowInProject],
  ["Deny", text.deny],
]);

/**
 * An open question, with its choices. An answer in the person's own words goes through the
 * composer.
 */
export function QuestionCard(props: { chat: ChatId; question: Question; elsewhere?: boolean }) {
  const { chat, question } = props;
  const { id, approval } = question;
  const choices = [...new Set(question.choices)];
  const answer = useAction((said: string) =>
    call("chat.answer", { chat, question: id, text: said }),
  );
  const [Icon, title] = approval
    ? [ShieldQuestion, text.approval]
    : [MessageCircleQuestion, text.question];
  return (
    <section className={styles.card} aria-label={title} data-approval={approval}>
      <header>
        <Icon aria-hidden />
        <span role="status">{title}</span>
      </header>
      <p className={styles.question}>{question.text}</p>
      {question.detail !== null && (
        <Scrollable className={styles.detail}>
          <pre>{question.detail}</pre>
        </Scrollable>
      )}
      <div className={styles.choices}>
        {choices.map((choice, index) => (
          <Button
            key={choice}
            variant={approval && index === 0 ? "primary" : "plain"}
            disabled={answer.isPending}
            onClick={() => answer.mutate(choice)}
          >
            {(approval && APPROVALS.get(choice)) || choice}
          </Button>
        ))}
      </div>
      {!approval && (
        <p className={styles.hint}>
          {props.elsewhere
            ? text.answerThere
            : choices.length > 0
              ? text.orOwnAnswer
              : text.ownAnswer}
        </p>
      )}
      {answer.error && <ErrorNotice failure={answer.error} />}
    </section>
  );
}

export function PastQuestion({ question, answer }: { question: string; answer: string | null }) {
  return (
    <div className={styles.past}>
      <MessageCircleQuestion aria-hidden />
      <p>{question}</p>
      {answer === null ? <em>{text.unanswered}</em> : <strong>{answer}</strong>}
    </div>
  );
}
