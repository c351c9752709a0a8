import { useEffect, useMemo } from "react";
import { QueryView } from "../../../base/components/QueryView";
import type { ReviewFile } from "../../../host/generated";
import { codeLineHeight } from "../../../model/textSize";
import { readerOf, useReader } from "../reading/reader";
import { ignoreWhitespace } from "../reading/scope";
import styles from "./body.module.css";
import type { FileProps } from "./FileLines";
import { FileLines } from "./FileLines";
import { Notes } from "./Notes";
import { Pictures } from "./Pictures";
import { Symbols } from "./Symbols";
import { useDiff } from "./useDiff";

const AROUND_COMMENT = 2;

export function guessBody(file: ReviewFile): number {
  const context = file.status === "modified" ? 9 : 0;
  return Math.max(2, file.added + file.removed + context) * codeLineHeight();
}

export function FileBody(props: FileProps) {
  const { workspace, file, from, to, comments } = props;
  const { path } = file;
  const revealed = useReader(workspace, (reader) => reader.revealed[path]);
  const reveal = useMemo(
    () => [
      ...(revealed ?? []),
      ...comments.map(({ side, line, endLine }) => ({
        side,
        line: Math.max(1, line - AROUND_COMMENT),
        endLine: endLine + AROUND_COMMENT,
      })),
    ],
    [revealed, comments],
  );
  const query = useDiff({
    workspace,
    path,
    oldPath: file.oldPath ?? undefined,
    from,
    to,
    reveal,
    ignoreWhitespace: ignoreWhitespace.useValue(),
  });
  const { isPending, isPlaceholderData, data, error } = query;
  useEffect(() => {
    const reader = readerOf(workspace);
    if (error && reader.getState().cursor?.path === path) reader.setState({ seek: undefined });
  }, [workspace, path, error]);
  const unfinished =
    isPending || (data?.preview && data.notes.some(({ kind }) => kind === "cutShort"));
  return (
    <div className={styles.body} style={{ minHeight: unfinished ? guessBody(file) : undefined }}>
      <QueryView query={query}>
        {(diff) => (
          <>
            <Notes file={file} diff={diff} />
            <Symbols workspace={workspace} path={path} diff={diff} />
            <Pictures at={{ workspace, path }} before={diff.before} after={diff.after} />
            <FileLines {...props} diff={diff} final={!isPlaceholderData && !diff.preview} />
          </>
        )}
      </QueryView>
    </div>
  );
}
