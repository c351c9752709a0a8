import * as z from "zod/mini";
import { explained } from "../components/explained";
import { toast } from "../components/toasts";
import type { Failure } from "../protocol/failure";
import type { AtPath } from "../protocol/generated";
import { call } from "../protocol/host";
import { openSettings } from "../settings/Settings";
import { remembered } from "../state/remembered";
import { text } from "./messages";

/** Empty means the first editor that the host finds. */
export const editorCommand = remembered("editor", z.string(), "");

export function openInEditor(at: AtPath, line?: number): void {
  const command = editorCommand.get().trim() || undefined;
  call("editor.open", { ...at, line, command }).catch((failure: Failure) => {
    const { message, hint } = explained(failure);
    const action = { label: text.choose, run: () => openSettings("editor") };
    toast({ message, detail: hint, failed: true, action });
  });
}
