import { ListTree } from "lucide-react";
import { useMemo } from "react";
import { IconButton } from "../../base/components/Button";
import type { FileRow } from "../../extension/slots";
import type { FileChange, WorkspaceId } from "../../host/generated";
import { DriftActions } from "./DriftActions";
import { type GroupedRow, grouped, groupsBySpec } from "./groups";
import { DriftMark } from "./Marks";
import { text } from "./messages";
import { useSpecReview } from "./queries";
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
function GroupRow(props: { workspace: WorkspaceId; row: Exclude<GroupedRow, { kind: "file" }> }) {
  const { workspace, row } = props;

  if (row.kind === "drift") {
    return (
      <div className={styles.actions}>
        <DriftActions workspace={workspace} drift={row.drift} />
      </div>
    );
  }
  const { spec, status } = row;
  if (!spec) return <p className={styles.group}>{text.noSpec}</p>;
  return (
    <button
      type="button"
      className={styles.group}
      title={spec.path}
      onClick={() => showSpec(workspace, spec.path)}
    >
      <bdi className="truncate">{spec.title}</bdi>
      {status && <DriftMark confirmed={status === "confirmed"} />}
    </button>
  );
}

/** The files under the specs that govern them, unless the person has turned that off. */
export function useRowsBySpec<File extends FileChange>(workspace: WorkspaceId, files: File[]) {
  const review = useSpecReview(workspace).data;
  const isOn = groupsBySpec.useValue();
  return useMemo(() => {
    if (!review || !isOn) return undefined;
    return grouped(files, review).map(
      (row): FileRow<File> =>
        row.kind === "file"
          ? row
          : { key: row.key, heading: <GroupRow workspace={workspace} row={row} /> },
    );
  }, [workspace, files, review, isOn]);
}
