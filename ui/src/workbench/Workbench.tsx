import { useEffect } from "react";
import type { InWorkspace } from "../app/parts";
import { useContributions } from "../app/useContributions";
import { reportFailure } from "../components/toasts";
import type { WorkspaceId } from "../protocol/generated";
import { subscriptions } from "../protocol/host";
import { filesOf, refresh } from "../protocol/queries";
import type { Group } from "../state/layout";
import { useOverview } from "../state/overview";
import { useSettled, useSettling } from "../state/settled";
import { useArrangement } from "./arrangement";
import { Split } from "./Split";
import { Strip } from "./Strip";

export function Workbench({ workspace }: InWorkspace) {
  const arrangement = useArrangement(workspace.id, useContributions().panes);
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

export function useFreshFiles(workspace: WorkspaceId): void {
  useSettling(workspace);
  const settled = useSettled(workspace);
  useEffect(() => {
    if (!settled) return undefined;
    const outdate = () => refresh(filesOf(workspace));
    const standing = (overview = useOverview.getState()) =>
      overview.workspaces[workspace]?.standing.kind;
    const stopFiles = subscriptions.follow(
      { kind: "files", workspace },
      {
        // The host follows each subscription with a change, once it is watching.
        start: () => {},
        apply: (event) =>
          event.kind === "filesChanged" && event.workspace === workspace && outdate(),
        fail: reportFailure,
      },
    );
    // A landing or a commit changes what the files are compared with, and no file.
    const stopStanding = useOverview.subscribe((now, before) => {
      if (standing(now) !== standing(before)) outdate();
    });
    window.addEventListener("focus", outdate);
    return () => {
      stopFiles();
      stopStanding();
      window.removeEventListener("focus", outdate);
    };
  }, [workspace, settled]);
}
