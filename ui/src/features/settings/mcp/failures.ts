import { toast } from "../../../base/feedback/toasts";
import { isShowingSettings, openSettings } from "../../../model/settingsDialog";
import { text } from "./messages";

export const SECTION = "mcp";

export const openServers = () => openSettings(SECTION);

/** Shows a toast for a server that failed, since a turn goes on without it in silence. */
export function reportFailedServer({ name, why }: { name: string; why: string }): void {
  if (isShowingSettings(SECTION)) return;
  toast({
    message: text.unavailable(name),
    detail: why,
    failed: true,
    action: { label: text.seeWhy, run: openServers },
  });
}
