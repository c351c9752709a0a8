import { create } from "zustand";
import { dismiss, reportFailure, type Toast, toast } from "../../base/feedback/toasts";
import { checkForUpdate, installUpdate } from "../../host/tauri/native";
import { text } from "./messages";

const DAY = 24 * 60 * 60 * 1000;
const about = "update";

/** Whether the launcher has a release address and a key. */
export const useUpdates = create(() => false);

function install(): void {
  const progress: Toast = { about, message: text.downloading };
  toast(progress);
  installUpdate()
    .catch(reportFailure)
    .finally(() => dismiss(progress));
}

async function offer(): Promise<boolean> {
  const version = await checkForUpdate();
  if (version === null) return false;
  toast({ about, message: text.available(version), action: { label: text.install, run: install } });
  return true;
}

export async function checkNow(): Promise<void> {
  if (!(await offer())) toast({ about, message: text.upToDate });
}

export function watchForUpdates(): void {
  useUpdates.setState(true, true);
  // Being offline is no news when nobody asked.
  const quietly = () => void offer().catch(() => {});
  quietly();
  setInterval(quietly, DAY);
}
