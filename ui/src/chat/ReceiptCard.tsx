import { CircleCheck, CirclePause, CircleX, Play } from "lucide-react";
import { FileLabel, LineCounts, totals } from "../changes/FileLabel";
import { SkippedFiles } from "../changes/SkippedFiles";
import { Button } from "../components/Button";
import { reportFailure } from "../components/toasts";
import { compact, duration, money } from "../language/format";
import { ModelError } from "../models/ModelError";
import type { Receipt } from "../protocol/generated";
import { call } from "../protocol/host";
import { showReview } from "../review/jump";
import { text } from "./messages";
import styles from "./receipt.module.css";

const icons = {
  succeeded: CircleCheck,
  failed: CircleX,
  aborted: CirclePause,
  interrupted: CirclePause,
};

const MOST_FILES = 5;

export function ReceiptCard({ receipt, resumable }: { receipt: Receipt; resumable: boolean }) {
  const { outcome, files, usage, cost, error, workspaceId } = receipt;
  const Icon = icons[outcome];
  const tokens = usage.input + usage.output + usage.cacheRead + usage.cacheWrite;
  const facts = [
    duration(receipt.endedAt - receipt.startedAt),
    receipt.commands.length > 0 && text.commands(receipt.commands.length),
    tokens > 0 && text.tokens(compact(tokens)),
    cost !== null && cost > 0 && money(cost),
  ];
  const resume = () => call("chat.resume", { chat: receipt.chat }).catch(reportFailure);
  return (
    <div className={styles.ending}>
      {error &&
        (resumable ? (
          <ModelError failure={error} onRetry={resume} />
        ) : (
          <p className={styles.past}>{error.message}</p>
        ))}
      <section className={styles.receipt} aria-label={text.receipt} data-outcome={outcome}>
        <header>
          <Icon aria-hidden />
          <strong>{text.outcomes[outcome]}</strong>
          <span>
            {receipt.before && receipt.after
              ? text.filesChanged(files.length)
              : text.changesUnknown}
          </span>
          <LineCounts {...totals(files)} />
          <span className={styles.facts}>{facts.filter(Boolean).join(" · ")}</span>
          {resumable && !error && outcome !== "succeeded" && (
            <Button icon={Play} onClick={resume}>
              {text.resume}
            </Button>
          )}
        </header>
        {files.length > 0 && (
          <>
            <div className={styles.files}>
              {files.slice(0, MOST_FILES).map((file) => (
                <button
                  key={file.path}
                  type="button"
                  onClick={() => showReview(workspaceId, file.path)}
                >
                  <FileLabel file={file} />
                </button>
              ))}
            </div>
            <footer>
              <Button onClick={() => showReview(workspaceId)}>{text.review}</Button>
              {files.length > MOST_FILES && text.moreFiles(files.length - MOST_FILES)}
            </footer>
          </>
        )}
        <SkippedFiles skipped={receipt.skipped} />
      </section>
    </div>
  );
}
