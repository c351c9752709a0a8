import { ChevronDown, GitBranch } from "lucide-react";
import { useId, useState } from "react";
import { Button, IconButton } from "../../../base/components/Button";
import { ErrorNotice } from "../../../base/components/ErrorNotice";
import { Input } from "../../../base/components/Field";
import { Popover } from "../../../base/components/Popover";
import { SearchItem, SearchList } from "../../../base/components/SearchList";
import type { InWorkspace } from "../../../extension/slots";
import { useHostQuery } from "../../../host/client/queries";
import type { Workspace } from "../../../host/generated";
import { useOverview, workspacesIn } from "../../../model/overview";
import { text } from "./messages";
import styles from "./target.module.css";
import type { Target } from "./useTarget";

const MAX_SUGGESTED = 4;
const MAX_LISTED = 100;

/** The local branches, without this task's own and those that Signalbox made for others. */
function useBranches({ id, project }: Workspace): string[] {
  const branches = useHostQuery("branches", "project.branches", { project }).data ?? [];
  const ofTasks = workspacesIn(useOverview.getState(), project)
    .map(({ workspace }) => workspace)
    .filter((each) => each.id === id || (each.kind === "managed" && !each.adopted))
    .map((each) => each.branch);
  return branches.flatMap(({ name, remote }) => (remote || ofTasks.includes(name) ? [] : name));
}

const matching = (branches: string[], typed: string) =>
  branches.filter((name) => name.toLowerCase().includes(typed.trim().toLowerCase()));

/** The branch to land on: one line, which stands out and explains itself while it names none. */
export function TargetField({ workspace, target }: InWorkspace & { target: Target }) {
  const id = useId();
  const branches = useBranches(workspace);
  const { value, setValue, query } = target;
  const isMissing = target.branch === null;
  const gone = query.data?.target === null ? (target.onto ?? workspace.base) : null;
  return (
    <div className={styles.target} data-missing={isMissing}>
      <div className={styles.line}>
        <label htmlFor={id}>{text.branch}</label>
        <Input
          id={id}
          aria-describedby={isMissing ? `${id}hint` : undefined}
          aria-invalid={isMissing}
          value={value}
          onChange={(event) => setValue(event.target.value)}
        />
        <BranchPicker branches={branches} onChoose={setValue} />
      </div>
      {isMissing && (
        <>
          <p id={`${id}hint`}>{gone ? text.noSuchBranch(gone) : text.nameBranch}</p>
          <div className={styles.suggestions}>
            {matching(branches, value)
              .slice(0, MAX_SUGGESTED)
              .map((name) => (
                <Button key={name} icon={GitBranch} onClick={() => setValue(name)}>
                  <span className="truncate">{name}</span>
                </Button>
              ))}
          </div>
        </>
      )}
      {query.error && <ErrorNotice failure={query.error} onRetry={query.refetch} />}
    </div>
  );
}

function BranchPicker(props: { branches: string[]; onChoose(name: string): void }) {
  const [open, setOpen] = useState(false);
  const [search, setSearch] = useState("");
  function toggle(opens: boolean) {
    setSearch("");
    setOpen(opens);
  }
  return (
    <Popover
      label={text.branches}
      align="end"
      open={open}
      onOpenChange={toggle}
      trigger={<IconButton icon={ChevronDown} label={text.chooseBranch} />}
    >
      <SearchList label={text.branches} placeholder={text.findBranch} onSearch={setSearch}>
        {matching(props.branches, search)
          .slice(0, MAX_LISTED)
          .map((name) => (
            <SearchItem
              key={name}
              id={name}
              icon={GitBranch}
              label={name}
              onSelect={() => {
                props.onChoose(name);
                toggle(false);
              }}
            />
          ))}
      </SearchList>
    </Popover>
  );
}
