import { splitPath } from "../../../base/i18n/format";
import type { RelPath } from "../../../host/generated";

export function foldersAbove(path: RelPath): RelPath[] {
  const { folder } = splitPath(path);
  return folder ? [...foldersAbove(folder), folder] : [];
}
