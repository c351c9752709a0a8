import { ChevronDown, ChevronRight, Settings, SquarePen } from "lucide-react";
import { Fragment, useMemo, useState } from "react";
import { useShallow } from "zustand/shallow";
import { Keys } from "../../../base/components/Keys";
import { useKeys } from "../../../extension/keyBindings";
import { contributed } from "../../../extension/registry";
import { Slot } from "../../../extension/Slot";
import type { Project, Workspace } from "../../../host/generated";
import {
  archivedIn,
  chatsIn,
  recentProjects,
  useOverview,
  workspacesIn,
} from "../../../model/overview";
import { goHome } from "../../../model/place";
import { openSettings } from "../../../model/settingsDialog";
import { useAllSignals } from "../../../model/signals";
import { headingFor } from "../../../model/status";
import { type Entry, tasksOf } from "./entries";
import { Filter } from "./Filter";
import styles from "./inbox.module.css";
import { listed, matcher, oneProject, tasksIn, useFilter, useRoughTime } from "./listing";
import { text } from "./messages";
import { GroupRow, NamesProjects, Row } from "./Row";
import { Selectable, type Selection, SelectionBar, useSelection } from "./Selection";

interface Props {
  project: Project;
  shown?: Workspace;
}

export function Inbox({ project, shown }: Props) {
  const only = oneProject.useValue() ? project.id : undefined;
  const all = useOverview(useShallow((overview) => tasksIn(overview, only)));
  const projects = useOverview(useShallow(recentProjects));
  const signals = useAllSignals();
  const filter = useFilter();
  const now = useRoughTime();
  const { current: entries, settled } = useMemo(
    () => listed(all, signals, filter.trim(), now),
    [all, signals, filter, now],
  );
  const [showsSettled, setShowsSettled] = useState(false);
  const selection = useSelection(showsSettled ? [...entries, ...settled] : entries);
  const headings = entries.map(({ lead }) => headingFor(lead));
  const folder = useOverview((overview) =>
    workspacesIn(overview, project.id).find(({ workspace }) => workspace.kind === "default"),
  );
  const isMixed = all.some(({ workspace }) => workspace.project !== project.id);
  const rowsOf = (entry: Entry) => (
    <EntryRows key={entry.key} entry={entry} shown={shown} selection={selection} />
  );
  const keys = useKeys();
  return (
    <nav
      className={styles.inbox}
      aria-label={text.inbox}
      onKeyDown={(event) => event.key === "Escape" && selection.clear()}
    >
      <div>
        <button
          type="button"
          className={styles.row}
          aria-current={shown ? undefined : "page"}
          onClick={() => goHome(project.id)}
        >
          <SquarePen aria-hidden />
          <span className={styles.title}>{text.newTask}</span>
          <Keys keys={keys("task.new") ?? ""} />
        </button>
        {(all.length > 1 || projects.length > 1 || filter) && (
          <Filter project={project} others={projects.length > 1} />
        )}
      </div>
      <div className={styles.tasks} data-selecting={selection.chosen.length > 0}>
        {entries.length === 0 && (
          <p className={styles.none}>{filter ? text.noMatch : text.noTasks}</p>
        )}
        <NamesProjects value={isMixed}>
          {entries.map((entry, index) => (
            <Fragment key={entry.key}>
              {headings[index - 1] !== headings[index] && <h2>{headings[index]}</h2>}
              {rowsOf(entry)}
            </Fragment>
          ))}
          <Slot
            views={contributed("inboxSections")}
            props={{ projects: only ? [project] : projects, matches: matcher(filter) }}
          />
          {settled.length > 0 && (
            <h2>
              <Fold
                label={text.settled(settled.length)}
                open={showsSettled}
                onToggle={() => setShowsSettled(!showsSettled)}
              />
            </h2>
          )}
          {showsSettled && settled.map(rowsOf)}
        </NamesProjects>
        <Archived project={project} shown={shown} />
      </div>
      <SelectionBar tasks={selection.chosen.flatMap(tasksOf)} onDone={selection.clear} />
      <div className={styles.foot}>
        {folder && <Row summary={folder} shown={shown} />}
        <Slot views={contributed("folderRows")} props={{ project }} />
        <button type="button" className={styles.row} onClick={() => openSettings()}>
          <Settings aria-hidden />
          <span className={styles.title}>{text.settings}</span>
        </button>
      </div>
    </nav>
  );
}

/** A task's row and what folds under it. The fold opens by itself for what is shown. */
function EntryRows({
  entry,
  shown,
  selection,
}: {
  entry: Entry;
  shown?: Workspace;
  selection: Selection;
}) {
  const { lead, below, isGroup } = entry;
  const inside = below.find(({ workspace }) => workspace.id === shown?.id)?.workspace.id;
  const [choice, choose] = useState<{ open: boolean; inside?: string }>({ open: false });
  const open = inside && choice.inside !== inside ? true : choice.open;
  const label = isGroup ? text.attempts(tasksOf(entry).length) : text.subagents(below.length);
  return (
    <>
      <Selectable entry={entry} selection={selection}>
        {isGroup ? (
          <GroupRow lead={lead} attempts={tasksOf(entry)} />
        ) : (
          <Row summary={lead} shown={shown} />
        )}
      </Selectable>
      {below.length > 0 && (
        <div className={styles.below}>
          <Fold label={label} open={open} onToggle={() => choose({ open: !open, inside })} />
          {open &&
            below.map((each) => (
              <Row key={each.workspace.id} summary={each} shown={shown} folded />
            ))}
        </div>
      )}
    </>
  );
}

function Fold({ label, open, onToggle }: { label: string; open: boolean; onToggle(): void }) {
  return (
    <button type="button" className={styles.fold} aria-expanded={open} onClick={onToggle}>
      {label}
      {open ? <ChevronDown aria-hidden /> : <ChevronRight aria-hidden />}
    </button>
  );
}

function Archived({ project, shown }: Props) {
  // A merged writer is reached from its parent's chat.
  const all = useOverview(
    useShallow((overview) =>
      archivedIn(overview, project.id).filter(
        ({ workspace }) =>
          !chatsIn(overview, workspace.id).some(({ merge }) => merge?.kind === "merged"),
      ),
    ),
  );
  const [open, setOpen] = useState(false);
  if (all.length === 0) return null;
  return (
    <>
      <h2>
        <Fold label={text.archived(all.length)} open={open} onToggle={() => setOpen(!open)} />
      </h2>
      {open && all.map((each) => <Row key={each.workspace.id} summary={each} shown={shown} />)}
    </>
  );
}
