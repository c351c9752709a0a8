import { keepPreviousData, skipToken, useQuery } from "@tanstack/react-query";
import type { LineMark } from "../../../extension/slots";
import { call } from "../../../host/client/calls";
import type { AtPath, Present, WorkspaceId } from "../../../host/generated";
import { type NewCommentEditor, openCommentEditor, useNewCommentEditor } from "./editor";
import { isOnShow, useComments, usePresent } from "./queries";
import { UnderLine } from "./UnderLine";

/** What the viewer draws under a file's lines, and what its gutter does. */
export function useFileComments({ workspace, path }: AtPath) {
  const comments = useComments(workspace).filter(
    (it) => it.path === path && it.side === "new" && isOnShow(it) && !it.area,
  );
  const present = usePresent(workspace);
  const snapshot = present?.snapshot;
  const open = useNewCommentEditor(workspace, "file");
  const editor = open?.path === path && !open.area ? open : undefined;
  const now = useLinesNow(workspace, editor, present);
  const marks = [...new Set(comments.map((it) => it.endLine))].map(
    (line): LineMark => ({
      key: String(line),
      line,
      content: (
        <UnderLine
          workspace={workspace}
          surface="file"
          comments={comments.filter(({ endLine }) => endLine === line)}
        />
      ),
    }),
  );
  if (editor && now)
    marks.push({
      key: "new",
      line: now.endLine,
      content: (
        <UnderLine
          workspace={workspace}
          surface="file"
          comments={[]}
          editor={editor}
          shownAt={now}
        />
      ),
    });
  function add(line: number, endLine: number): void {
    const lines = { side: "new", line, endLine } as const;
    const counted = { path, snapshot };
    openCommentEditor(workspace, { kind: "new", surface: "file", path, lines, counted });
  }
  return { marks, add };
}

/** Where the lines of an open box are, after others have come or gone above them. */
function useLinesNow(workspace: WorkspaceId, editor?: NewCommentEditor, present?: Present) {
  const snapshot = editor?.counted.snapshot;
  const hasMoved = editor?.lines.line && snapshot && present && snapshot !== present.snapshot;
  const params = hasMoved && {
    workspace,
    path: editor.path,
    lines: editor.lines,
    snapshot,
    present,
  };
  const { data } = useQuery({
    queryKey: ["fixed", "review.place", params],
    queryFn: params ? () => call("review.place", params, true) : skipToken,
    placeholderData: keepPreviousData,
  });
  return (params && data) || editor?.lines;
}
