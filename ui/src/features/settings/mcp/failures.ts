import { toast } from "../../../base/feedback/toasts";
import { isShowingSettings, openSettings } from "../../../model/settingsDialog";
import { text } from "./messages";

export const SECTION = "mcp";

export const openServers = () => openSettings(SECTION);

/** A turn goes on without it, so the person would not otherwise know. */
export function tellOfFailedServer({ name, why }: { name: string; why: string }): void {
  if (isShowingSettings(SECTION)) return;
  toast({
    message: text.unavailable(name),
    detail: why,
    failed: true,
    action: { label: text.seeWhy, run: openServers },
  });
}
