import { ChevronDown, ChevronRight, TriangleAlert } from "lucide-react";
import { useState } from "react";
import type { FileRow } from "../../../extension/slots";
import type { FileChange, RelPath, WorkspaceId } from "../../../host/generated";
import { useReview } from "../reading/scope";
import styles from "./changes.module.css";

/** Puts the files of each folder of packages under one row, which starts folded. */
export function useFoldedFolders(
  workspace: WorkspaceId,
  rows: FileRow<FileChange>[],
): FileRow<FileChange>[] {
  const crowded = useReview(workspace).data?.crowded ?? [];
  const [open, setOpen] = useState<RelPath[]>([]);
  const isIn = (folder: RelPath, row: FileRow<FileChange>) =>
    "file" in row && row.file.path.startsWith(`${folder}/`);
  const folders = crowded.flatMap(({ path, files }) => {
    const [isOpen, inside] = [open.includes(path), rows.filter((row) => isIn(path, row))];
    const heading = (
      <button
        key={path}
        type="button"
        className={styles.file}
        aria-expanded={isOpen}
        onClick={() => setOpen(isOpen ? open.filter((it) => it !== path) : [...open, path])}
      >
        {isOpen ? <ChevronDown aria-hidden /> : <ChevronRight aria-hidden />}
        <bdi className="truncate">{`${path}/`}</bdi>
        <span className={styles.crowded}>
          <TriangleAlert aria-hidden />
          {files}
        </span>
      </button>
    );
    return inside.length > 0 ? [{ key: `${path}/`, heading }, ...(isOpen ? inside : [])] : [];
  });
  return [...rows.filter((row) => !crowded.some(({ path }) => isIn(path, row))), ...folders];
}
