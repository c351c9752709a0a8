import { CheckCheck, EyeOff } from "lucide-react";
import { useHostQuery } from "../../../host/client/queries";
import type { WorkspaceId } from "../../../host/generated";
import { usePresent } from "../comments/queries";
import { EVERYTHING } from "../reading/scope";
import styles from "./marks.module.css";
import { text } from "./messages";

/** How much of what would land was not viewed, whatever scope the review has. */
export function Unviewed({ workspace }: { workspace: WorkspaceId }) {
  const params = { workspace, scope: EVERYTHING, present: usePresent(workspace) };
  const all = useHostQuery(`review:${workspace}`, "review.files", params, !!params.present).data
    ?.files;
  const files = all?.filter(({ path }) => !path.startsWith(".signalbox/context/"));
  if (!files) return <p className={styles.unviewed} />;
  const unviewed = files.filter(({ viewed }) => viewed !== "yes");
  const lines = unviewed.reduce((sum, it) => sum + it.unviewedLines, 0);
  return (
    <p className={styles.unviewed} data-all={unviewed.length === 0}>
      {unviewed.length > 0 ? <EyeOff aria-hidden /> : <CheckCheck aria-hidden />}
      {unviewed.length > 0 ? text.unviewed(unviewed.length, files.length, lines) : text.allViewed}
    </p>
  );
}
