import { useMemo } from "react";
import { contributed } from "../../../extension/registry";
import type { FileRow } from "../../../extension/slots";
import type { FileChange, WorkspaceId } from "../../../host/generated";
import { scope } from "./scope";

const useNoGroups = () => undefined;

/** The changed files as rows, in the groups that a feature gives them. `files` follow that order. */
export function useFileRows<File extends FileChange>(workspace: WorkspaceId, files: File[]) {
  const useGroups = contributed("fileGroupings")[0]?.useRows ?? useNoGroups;
  const groups = useGroups(workspace, files);
  // The groups are of the present changes, and a commit may have other files.
  const ofCommit = scope.useValue(workspace).kind === "commit";
  return useMemo(() => {
    const rows: FileRow<File>[] =
      groups && !ofCommit ? groups : files.map((file) => ({ key: file.path, file }));
    return { rows, files: rows.flatMap((row) => ("file" in row ? [row.file] : [])) };
  }, [files, groups, ofCommit]);
}
