import { GitCommitHorizontal, MessageSquare } from "lucide-react";
import { Button } from "../../../base/components/Button";
import { CopyButton } from "../../../base/components/CopyButton";
import { QueryView } from "../../../base/components/QueryView";
import { moment } from "../../../base/i18n/format";
import { features } from "../../../extension/api";
import { filesOf, useHostQuery } from "../../../host/client/queries";
import type { AtLine, LineOrigin } from "../../../host/generated";
import { openChat, useScrollTarget } from "../../../model/chats";
import { useOverview } from "../../../model/overview";
import { closePeek } from "./follow";
import { text } from "./messages";
import styles from "./navigation.module.css";

/** Why a line is there: its commit, and the turn that wrote it. */
export function OriginOfLine({ at }: { at: AtLine }) {
  return (
    <>
      <header>
        <h2 id="peek-title">{text.originOf(at.line)}</h2>
        <bdi className="truncate">{at.path}</bdi>
      </header>
      <QueryView query={useHostQuery(filesOf(at.workspace), "code.origin", at)}>
        {(origin) => <Story at={at} {...origin} />}
      </QueryView>
    </>
  );
}

function Story({ at, commit, aboutCommit, chat, turn }: LineOrigin & { at: AtLine }) {
  const summary = useOverview(({ chats }) => chats[chat ?? ""]);
  function showCommit(commit: string) {
    closePeek();
    features.showReview(at.workspace, at.path, { kind: "commit", commit });
  }
  function showTurn() {
    if (!summary || !turn) return;
    closePeek();
    useScrollTarget.setState({ chat: summary.id, seq: turn.seq }, true);
    openChat(summary);
  }
  return (
    <div className={styles.origin}>
      {commit && aboutCommit ? (
        <div>
          <Button variant="quiet" icon={GitCommitHorizontal} onClick={() => showCommit(commit)}>
            <span className="truncate">{aboutCommit.subject}</span>
          </Button>
          <p>
            {[commit.slice(0, 7), aboutCommit.author, moment(aboutCommit.at)].join(" · ")}
            <CopyButton label={text.copy} value={commit} />
          </p>
        </div>
      ) : (
        <p>{text.notCommitted}</p>
      )}
      <p>{turn ? text.byTurn(moment(turn.at)) : text.noTurn}</p>
      {turn && <blockquote>{turn.prompt}</blockquote>}
      {turn && summary && (
        <Button icon={MessageSquare} onClick={showTurn}>
          {text.openChat}
        </Button>
      )}
    </div>
  );
}
