import * as z from "zod/mini";
import { describeFailure } from "../../../base/feedback/describeFailure";
import type { Failure } from "../../../base/feedback/failure";
import { toast } from "../../../base/feedback/toasts";
import { call } from "../../../host/client/calls";
import type { AtPath } from "../../../host/generated";
import { remembered } from "../../../model/remembered";
import { openSettings } from "../../../model/settingsDialog";
import { text } from "./messages";

/** The command that opens a file. Empty means the first editor that the host finds. */
export const editorCommand = remembered("editor", z.string(), "");

export function openInEditor(at: AtPath, line?: number): void {
  const command = editorCommand.get().trim() || undefined;
  call("editor.open", { ...at, line, command }).catch((failure: Failure) => {
    const { message, hint } = describeFailure(failure);
    const action = { label: text.choose, run: () => openSettings("editor") };
    toast({ message, detail: hint, failed: true, action });
  });
}
