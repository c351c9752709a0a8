import { contributed } from "../../extension/registry";
import type { InWorkspace } from "../../extension/slots";
import { useFreshFiles } from "../../model/changes";
import type { Group } from "../../model/layout";
import { useArrangement } from "./arrangement";
import { Split } from "./Split";
import { Strip } from "./Strip";

export function Workbench({ workspace }: InWorkspace) {
  const arrangement = useArrangement(workspace.id, contributed("panes"));
  useFreshFiles(workspace.id);
  const has = (group: Group) => arrangement[group].tabs.length > 0;
  const strip = (group: Group) => (
    <Strip key={group} group={group} workspace={workspace} arrangement={arrangement} />
  );
  const scope = workspace.id;
  return (
    <Split region="side" scope={scope} aside={strip("side")}>
      <Split region="bottom" scope={scope} aside={has("bottom") && strip("bottom")}>
        <Split
          region="second"
          scope={scope}
          aside={has("centre") && has("second") && strip("second")}
        >
          {strip(has("second") && !has("centre") ? "second" : "centre")}
        </Split>
      </Split>
    </Split>
  );
}
