import { useMemo } from "react";
import { contributed } from "../../../extension/registry";
import type { FileRow } from "../../../extension/slots";
import type { FileChange, WorkspaceId } from "../../../host/generated";
import { scope } from "../reading/scope";
import { useTour } from "../tour/chapters";

const useNoGroups = () => undefined;

/** The changed files as rows, in the groups that a feature gives them, or those of the tour's chapter. `files` follow that order. */
export function useFileRows<File extends FileChange>(workspace: WorkspaceId, files: File[]) {
  const useGroups = contributed("fileGroupings")[0]?.useRows ?? useNoGroups;
  const groups = useGroups(workspace, files);
  // The groups are of the present changes, and a commit may have other files.
  const ofCommit = scope.useValue(workspace).kind === "commit";
  const tour = useTour(workspace);
  const stops = tour?.chapters[tour.at]?.stops;
  return useMemo(() => {
    if (stops) {
      const byPath = new Map(files.map((file) => [file.path, file]));
      const own = stops.flatMap(({ path, hunks }) => {
        const file = byPath.get(path);
        return file ? { ...file, hunks } : [];
      });
      return { rows: own.map((file): FileRow<File> => ({ key: file.path, file })), files: own };
    }
    const rows: FileRow<File>[] =
      groups && !ofCommit ? groups : files.map((file) => ({ key: file.path, file }));
    return { rows, files: rows.flatMap((row) => ("file" in row ? [row.file] : [])) };
  }, [files, groups, ofCommit, stops]);
}
