// What a reviewer should not miss, above the files. Each flag leads to its line.
import { Flag as FlagIcon } from "lucide-react";
import { useEffect, useState } from "react";
import { Button } from "../../../base/components/Button";
import { Notice } from "../../../base/components/ErrorNotice";
import { useAction } from "../../../base/components/useAction";
import { reportFailure } from "../../../base/feedback/toasts";
import { call } from "../../../host/client/calls";
import type { CrowdedFolder, Review, WorkspaceId } from "../../../host/generated";
import { moveTo } from "../reading/reader";
import styles from "./flags.module.css";
import { text } from "./messages";
import { useFlags } from "./useFlagNotes";

const MANY_FILES = 50;
const HEAD_START_MS = 500;
const AT_FIRST = 5;
const AT_MOST = 300;

export function FlagList({ workspace, review }: { workspace: WorkspaceId; review: Review }) {
  // Reading a large change takes every core, so its first diff goes first. That then asks for the flags.
  const [hasWaited, setWaited] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setWaited(true), HEAD_START_MS);
    return () => clearTimeout(timer);
  }, []);
  const isDue = hasWaited || review.files.length < MANY_FILES;
  const { flags = [], unread = 0 } = useFlags(workspace, review, isDue) ?? {};
  const [limit, setLimit] = useState(AT_FIRST);
  if (flags.length + unread === 0) return null;
  return (
    <section className={styles.list} aria-label={text.flags}>
      <h2>
        <FlagIcon aria-hidden />
        {text.count(flags.length)}
        {unread > 0 && <span>{text.unread(unread)}</span>}
      </h2>
      {flags.slice(0, limit).map(({ kind, path, line, side, subject }) => (
        <button
          key={`${kind} ${path} ${line} ${subject}`}
          type="button"
          onClick={() =>
            moveTo(workspace, { path, spot: line > 0 ? { side, line } : undefined }, "center")
          }
        >
          <span>{text.kinds[kind]}</span>
          <code className="truncate">{subject}</code>
          <bdi className="truncate">{line > 0 ? `${path}:${line}` : path}</bdi>
        </button>
      ))}
      {flags.length > limit && (
        <button type="button" data-repeatable onClick={() => setLimit(limit + AT_MOST)}>
          <bdi>{text.showAll(flags.length)}</bdi>
        </button>
      )}
    </section>
  );
}

export function Crowded({ workspace, folder }: { workspace: WorkspaceId; folder: CrowdedFolder }) {
  const { path, files } = folder;
  const ignore = useAction(() => call("review.ignore", { workspace, path }));
  return (
    <div className={styles.crowded}>
      <Notice tone="warning" message={text.crowded(files, path)}>
        <Button
          busy={ignore.isPending}
          onClick={() => ignore.mutate(undefined, { onError: reportFailure })}
        >
          {text.ignore}
        </Button>
      </Notice>
    </div>
  );
}
