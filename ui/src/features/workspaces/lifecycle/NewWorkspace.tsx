import { GitBranchPlus } from "lucide-react";
import { useState } from "react";
import { Button } from "../../../base/components/Button";
import { Field, Input } from "../../../base/components/Field";
import { FormDialog } from "../../../base/components/FormDialog";
import { QueryView } from "../../../base/components/QueryView";
import { Segments } from "../../../base/components/Segments";
import { call } from "../../../host/client/calls";
import { useHostQuery } from "../../../host/client/queries";
import type { Branch, Project } from "../../../host/generated";
import { useOverview } from "../../../model/overview";
import { closeWorkspaceDialog, enter, openWorkspaceDialog } from "./actions";
import { text } from "./messages";
import styles from "./workspaces.module.css";

const SOURCES = ["base", "branch", "worktree"] as const;
type Source = (typeof SOURCES)[number];
const MAX_SHOWN = 100;

export function NewWorkspaceButton() {
  return (
    <Button
      variant="quiet"
      icon={GitBranchPlus}
      onClick={() => openWorkspaceDialog({ kind: "create" })}
    >
      {text.create}
    </Button>
  );
}

export function NewWorkspace({ project }: { project: Project }) {
  const [source, setSource] = useState<Source>("base");
  const [search, setSearch] = useState("");
  const [chosen, setChosen] = useState("");
  const [name, setName] = useState("");
  const query = useHostQuery("branches", "project.branches", { project: project.id });
  const known = useOverview(({ workspaces }) => workspaces);

  const isFree = (path: string) =>
    Object.values(known).every(
      ({ workspace }) => workspace.path !== path || workspace.state === "archived",
    );
  const locals = new Set(query.data?.filter((each) => !each.remote).map((each) => each.name));
  function suits({ name, remote, checkedOut }: Branch): boolean {
    switch (source) {
      case "base":
        return true;
      case "branch":
        return remote ? !locals.has(name.slice(name.indexOf("/") + 1)) : checkedOut === null;
      case "worktree":
        return checkedOut !== null && isFree(checkedOut);
    }
  }
  const offered = (query.data ?? [])
    .filter((each) => suits(each) && each.name.toLowerCase().includes(search.trim().toLowerCase()))
    .slice(0, MAX_SHOWN);
  const branch = offered.find((each) => each.name === chosen) ?? offered[0];

  async function make() {
    if (!branch) return;
    const request = {
      project: project.id,
      name: name.trim() || branch.name,
      [source]: branch.name,
    };
    enter(
      source === "worktree"
        ? (await call("project.open", { path: branch.checkedOut ?? "" })).workspace
        : await call("workspace.create", request),
    );
    closeWorkspaceDialog();
  }

  return (
    <FormDialog
      title={text.createTitle}
      confirm={source === "worktree" ? text.attachConfirm : text.createConfirm}
      disabled={!branch || (source === "base" && !name.trim())}
      act={make}
      onClose={closeWorkspaceDialog}
    >
      <Segments
        label={text.source}
        value={source}
        options={SOURCES.map((value) => ({ value, label: text.sources[value] }))}
        onChange={setSource}
      />
      <p>{text.sourceHints[source]}</p>
      <div className={styles.picker}>
        <Input
          aria-label={text.findBranch}
          placeholder={text.findBranch}
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
        <fieldset aria-label={text.branches}>
          <QueryView query={query}>
            {() =>
              offered.length === 0 ? (
                <p>{text.noBranch}</p>
              ) : (
                offered.map((each) => (
                  <label key={each.name}>
                    <input
                      type="radio"
                      name="branch"
                      checked={each === branch}
                      onChange={() => setChosen(each.name)}
                    />
                    <span className="truncate">{each.name}</span>
                    <span className="truncate">
                      {source === "worktree" ? each.checkedOut : each.remote && text.remote}
                    </span>
                  </label>
                ))
              )
            }
          </QueryView>
        </fieldset>
      </div>
      {source !== "worktree" && (
        <Field label={text.name}>
          {(control) => (
            <Input
              {...control}
              value={name}
              placeholder={source === "branch" ? text.namePlaceholder : undefined}
              onChange={(event) => setName(event.target.value)}
            />
          )}
        </Field>
      )}
    </FormDialog>
  );
}
