import { ListTree } from "lucide-react";
import { IconButton } from "../components/Button";
import type { WorkspaceId } from "../protocol/generated";
import { useSpecReview } from "./answers";
import { DriftActions } from "./DriftActions";
import { groupsBySpec, type IntentRow } from "./intent";
import { DriftMark } from "./Marks";
import { text } from "./messages";
import { showSpec } from "./showSpec";
import styles from "./specs.module.css";

export function GroupToggle({ workspace }: { workspace: WorkspaceId }) {
  const isOn = groupsBySpec.useValue();
  if (!useSpecReview(workspace).data?.groups.length) return null;
  return (
    <IconButton
      icon={ListTree}
      label={text.groupBySpec}
      className={styles.toggle}
      aria-pressed={isOn}
      onClick={() => groupsBySpec.set(!isOn)}
    />
  );
}

/** What stands above a group of changed files. */
export function GroupRow(props: {
  workspace: WorkspaceId;
  row: Exclude<IntentRow, { kind: "file" }>;
}) {
  const { workspace, row } = props;
  const snapshot = useSpecReview(workspace).data?.snapshot ?? null;
  if (row.kind === "drift") {
    return (
      <div className={styles.actions}>
        <DriftActions workspace={workspace} drift={row.drift} snapshot={snapshot} />
      </div>
    );
  }
  const { spec, standing } = row;
  if (!spec) return <p className={styles.group}>{text.noSpec}</p>;
  return (
    <button
      type="button"
      className={styles.group}
      title={spec.path}
      onClick={() => showSpec(workspace, spec.path)}
    >
      <bdi className="truncate">{spec.title}</bdi>
      {standing && <DriftMark confirmed={standing === "confirmed"} />}
    </button>
  );
}
