// Composes the features. Each `contribution` file is found at build time, so a new one edits no other.

import { provide } from "../../extension/api";
import { register } from "../../extension/registry";
import type { Contribution } from "../../extension/slots";
import { reviewTrust } from "../../features/chat/trust/TrustDialog";
import { openInEditor } from "../../features/code/editor/open";
import { showCallers } from "../../features/code/navigation/follow";
import { FilesOf } from "../../features/code/viewer/FilesOf";
import { CodeView } from "../../features/code/viewer/lazyCodeView";
import { showFile } from "../../features/code/viewer/showFile";
import { FileBody } from "../../features/code/viewer/Viewer";
import { showScript } from "../../features/landing/scripts/scripts";
import { chooseHostFolder } from "../../features/remote/chooseFolder";
import { PictureComments } from "../../features/review/comments/PictureComments";
import { showReview } from "../../features/review/diff/jump";
import { reportReplay } from "../../features/review/history/steps";
import { Threads } from "../../features/review/Threads";
import { askToUpdateSpecs } from "../../features/specs/DriftActions";
import { showTerminal } from "../../features/terminal/tabs";

const found = import.meta.glob<Contribution>(
  ["../../features/**/contribution.{ts,tsx}", "../**/contribution.{ts,tsx}"],
  { eager: true, import: "default" },
);

export function installFeatures(): void {
  register(Object.values(found));
  provide({
    showFile,
    showCallers,
    openInEditor,
    showReview,
    reportPatch: (workspace, outcome) => reportReplay("apply", workspace, outcome),
    showScript,
    showTerminal,
    askToUpdateSpecs,
    reviewTrust,
    chooseFolder: chooseHostFolder,
    FileSource: FileBody,
    FileLinks: FilesOf,
    TextView: CodeView,
    Threads,
    PictureComments,
  });
}
