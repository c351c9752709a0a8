import { ArrowLeft, ArrowRight } from "lucide-react";
import { IconButton } from "../../../base/components/Button";
import { useKeys } from "../../../extension/keyBindings";
import type { WorkspaceId } from "../../../host/generated";
import { step, useHistories } from "./history";
import { text } from "./messages";

const WAYS = [
  ["back", ArrowLeft],
  ["forward", ArrowRight],
] as const;

export function BackAndForward({ workspace }: { workspace: WorkspaceId }) {
  const keys = useKeys();
  useHistories((all) => all[workspace]);
  return WAYS.map(([way, icon]) => {
    const go = step(workspace, way);
    return (
      go && (
        <IconButton
          key={way}
          icon={icon}
          label={text[way]}
          keys={keys(`code.${way}`)}
          onClick={go}
        />
      )
    );
  });
}
