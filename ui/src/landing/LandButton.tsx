import { GitMerge } from "lucide-react";
import { useEffect } from "react";
import { create } from "zustand";
import type { InWorkspace } from "../app/parts";
import { useChanges } from "../changes/WithChanges";
import { Button } from "../components/Button";
import { Tooltip } from "../components/Tooltip";
import { useKeys } from "../palette/shortcuts";
import { useOverview } from "../state/overview";
import { LandDialog } from "./LandDialog";
import { text } from "./messages";

const useAsked = create(() => false);

export const askToLand = () => useAsked.setState(true);
const close = () => useAsked.setState(false);

export function LandButton({ workspace }: InWorkspace) {
  const { data: changes } = useChanges(workspace.id);
  const standing = useOverview(({ workspaces }) => workspaces[workspace.id]?.standing.kind);
  const working = standing === "working" || standing === "asking";
  const asked = useAsked();
  const keys = useKeys();
  useEffect(() => close, []);
  if (workspace.kind === "default") return null;
  const base = workspace.base ?? text.theBase;
  const hasWork = Boolean(changes?.files.length);
  return (
    <>
      <Tooltip label={text.landOn(base)} keys={keys("workspace.land")}>
        <Button
          variant={hasWork && !working ? "primary" : "plain"}
          icon={GitMerge}
          disabled={!hasWork}
          onClick={askToLand}
        >
          {text.land}
        </Button>
      </Tooltip>
      {asked && changes && (
        <LandDialog
          workspace={workspace}
          base={base}
          shown={changes}
          working={working}
          onClose={close}
        />
      )}
    </>
  );
}
