import type { FileChange, FileStatus, RelPath } from "../../../host/generated";
import { foldersAbove } from "../folders/above";

/** Each changed file's status. A folder that holds one has `inside`. */
export function marksOf(changes: FileChange[]): Map<RelPath, FileStatus | "inside"> {
  const marks = new Map<RelPath, FileStatus | "inside">();
  for (const { path, status } of changes) {
    marks.set(path, status);
    for (const folder of foldersAbove(path)) marks.set(folder, "inside");
  }
  return marks;
}
