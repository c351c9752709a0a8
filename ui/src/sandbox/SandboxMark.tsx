import { ShieldOff, WifiOff } from "lucide-react";
import type { InWorkspace } from "../app/parts";
import { Button } from "../components/Button";
import { Tooltip } from "../components/Tooltip";
import { openSettings } from "../settings/Settings";
import { type Mark, MarkView } from "../signals/marks";
import { text } from "./messages";
import { useSandbox } from "./status";

/** Shows only what differs from the usual: a sandbox, with the network on. */
export function SandboxMark({ workspace }: InWorkspace) {
  const { data } = useSandbox(workspace.id);
  if (!data) return null;
  const { standing, settings } = data;
  if (standing.kind === "sandboxed" && settings.network) return null;
  const [mark, tip]: [Mark, string] =
    standing.kind === "sandboxed"
      ? [{ icon: WifiOff, word: text.networkOff }, text.openSettings]
      : [{ icon: ShieldOff, tone: "warning", word: text.notSandboxed }, standing.why];
  return (
    <Tooltip label={tip}>
      <Button variant="quiet" onClick={() => openSettings("sandbox")}>
        <MarkView {...mark} />
      </Button>
    </Tooltip>
  );
}
