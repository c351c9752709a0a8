// What a language server finds wrong, beside the changed lines that it is about.
import { useQuery } from "@tanstack/react-query";
import { CircleX, TriangleAlert } from "lucide-react";
import { useMemo } from "react";
import { create } from "zustand";
import type { DiffNote } from "../../../extension/slots";
import { filesOf, hostQuery, queries } from "../../../host/client/queries";
import type { AtPath, WorkspaceId } from "../../../host/generated";
import { useChanges } from "../../../model/changes";
import { text } from "./messages";
import styles from "./navigation.module.css";

/** The workspaces for which the person has asked, so that a server starts for each file on show. */
export const useChecked = create<Record<WorkspaceId, true | undefined>>(() => ({}));

/** For after a question about a name, which may have started a server. */
export function askForDiagnosticsAgain(workspace: WorkspaceId): void {
  const filter = { queryKey: [filesOf(workspace), "code.diagnostics"], stale: true };
  void queries.refetchQueries({ ...filter, type: "active" }, { cancelRefetch: false });
}

export function useDiagnostics({ workspace, path }: AtPath): DiffNote[] {
  const snapshot = useChanges(workspace).data?.snapshot;
  const start = useChecked((all) => all[workspace]);
  const query = hostQuery(filesOf(workspace), "code.diagnostics", {
    workspace,
    path,
    snapshot,
    start,
  });
  const { data } = useQuery({ ...query, staleTime: 0, enabled: Boolean(snapshot) });
  return useMemo(() => {
    const notes = (data?.diagnostics ?? []).map(
      ({ line, endLine, severity, message }, nth): DiffNote => {
        const Icon = severity === "error" ? CircleX : TriangleAlert;
        const content = (
          <p key={message} className={styles.diagnostic} data-severity={severity}>
            <Icon role="img" aria-label={text.severities[severity]} />
            {message}
          </p>
        );
        return {
          key: `diagnostic ${nth}`,
          lines: [line, endLine],
          onlyBesideChange: true,
          content,
        };
      },
    );
    if (start && data?.server?.kind === "failed")
      notes.push({
        key: "server",
        lines: null,
        content: <p className={styles.diagnostic}>{data.server.why}</p>,
      });
    return notes;
  }, [data, start]);
}
