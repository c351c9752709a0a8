// A pull request's checks, and the ways to have the agent fix what fails.
import { Bot, ChevronDown, ChevronRight, CircleCheck, CircleX, ExternalLink } from "lucide-react";
import { useState } from "react";
import { Button, IconButton } from "../../../base/components/Button";
import { Checkbox } from "../../../base/components/Field";
import { type Mark, MarkView } from "../../../base/components/Mark";
import { QueryView } from "../../../base/components/QueryView";
import { useAction } from "../../../base/components/useAction";
import { perform, reportFailure } from "../../../base/feedback/toasts";
import { openInBrowser } from "../../../base/platform/desktop";
import { call } from "../../../host/client/calls";
import { useHostQuery } from "../../../host/client/queries";
import type {
  ForgeCheck,
  PullRequestPage,
  RequestChecks,
  WorkspaceId,
} from "../../../host/generated";
import { agentChat, showChat } from "../../../model/chats";
import { text } from "./messages";
import styles from "./request.module.css";

const AUTO_FIX_ROUNDS = 3;

const SHAPES: Record<RequestChecks, Omit<Mark, "word">> = {
  pending: {},
  passed: { icon: CircleCheck, tone: "good" },
  failed: { icon: CircleX, tone: "bad" },
};

export function Checks({
  checks,
  ...rest
}: {
  workspace: WorkspaceId;
  checks: ForgeCheck[];
  isFixable: boolean;
}) {
  if (checks.length === 0) return <p className={styles.faint}>{text.noChecks}</p>;
  return (
    <ul className={styles.checks}>
      {checks.map((check) => (
        <Check key={check.id} check={check} {...rest} />
      ))}
    </ul>
  );
}

function Check({
  workspace,
  check,
  isFixable,
}: {
  workspace: WorkspaceId;
  check: ForgeCheck;
  isFixable: boolean;
}) {
  const { id, name, state, summary, url } = check;
  const [isOpen, setOpen] = useState(false);
  return (
    <li aria-label={name}>
      <div>
        <button
          type="button"
          className={styles.check}
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          {isOpen ? <ChevronDown aria-hidden /> : <ChevronRight aria-hidden />}
          <MarkView {...SHAPES[state]} word={text.states[state]} />
          <bdi className="truncate">{name}</bdi>
          <bdi className="truncate" title={summary}>
            {summary}
          </bdi>
        </button>
        {state === "failed" && isFixable && (
          <Send workspace={workspace} checks={[id]} label={text.send} />
        )}
        {url && (
          <IconButton
            icon={ExternalLink}
            label={text.openCheck}
            onClick={() => perform(() => openInBrowser(url))}
          />
        )}
      </div>
      {isOpen && <Log key={state} workspace={workspace} check={id} />}
    </li>
  );
}

const showEnd = (log: HTMLElement | null) => log?.scrollTo(0, log.scrollHeight);

function Log({ workspace, check }: { workspace: WorkspaceId; check: string }) {
  return (
    <QueryView query={useHostQuery("forge", "request.log", { workspace, check })}>
      {(log) =>
        log.text ? (
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls only what it can focus
          <pre ref={showEnd} role="log" aria-label={text.log} tabIndex={0}>
            {log.text}
          </pre>
        ) : (
          <p className={styles.faint}>{text.noLog}</p>
        )
      }
    </QueryView>
  );
}

function Send({
  label,
  ...asked
}: {
  workspace: WorkspaceId;
  checks: string[];
  comments?: number[];
  label: string;
}) {
  const { workspace } = asked;
  const send = useAction(async () => {
    const { chat } = await call("request.fix", { ...asked, chat: agentChat(workspace)?.id });
    showChat(workspace, chat);
  });
  return (
    <Button
      icon={Bot}
      busy={send.isPending}
      onClick={() => send.mutate(undefined, { onError: reportFailure })}
    >
      {label}
    </Button>
  );
}

/** One click for every failed check and every thread that waits, where there are several. */
export function SendAll({ workspace, page }: { workspace: WorkspaceId; page: PullRequestPage }) {
  const checks = page.unsentChecks;
  const comments = page.threads
    .filter(
      ({ state, forge, replies }) =>
        state === "posted" && !(replies.findLast((it) => it.forge)?.forge ?? forge)?.isOwn,
    )
    .map(({ id }) => id);
  const count = checks.length + comments.length;
  return (
    count > 1 && (
      <Send workspace={workspace} checks={checks} comments={comments} label={text.sendAll(count)} />
    )
  );
}

export function AutoFix({ workspace, page }: { workspace: WorkspaceId; page: PullRequestPage }) {
  const { maxRounds, roundsUsed } = page.autoFix;
  const set = useAction((rounds: number) => call("request.autoFix", { workspace, rounds }));
  return (
    <>
      <Checkbox
        label={text.autoFix(AUTO_FIX_ROUNDS)}
        checked={set.isPending ? set.variables > 0 : roundsUsed < maxRounds}
        onChange={({ target }) =>
          set.mutate(target.checked ? AUTO_FIX_ROUNDS : 0, { onError: reportFailure })
        }
      />
      {maxRounds > 0 && <p className={styles.faint}>{text.roundsUsed(roundsUsed, maxRounds)}</p>}
    </>
  );
}
