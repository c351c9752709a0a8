// Unsaved edits to a project's settings. They outlive the form, which goes with its tab.

import { create } from "zustand";
import type { ProjectId, ProjectSettings } from "../../../host/generated";

const FIELDS = [
  "setup",
  "check",
  "run",
  "include",
  "cache",
  "afterTurn",
  "requireFreshSpecs",
] as const satisfies (keyof ProjectSettings)[];
export type SettingsField = (typeof FIELDS)[number];

interface Edits {
  /** The edited fields. */
  values: Partial<ProjectSettings>;
  /** What those fields held when the person began to edit them. */
  base: Partial<ProjectSettings>;
}

const NO_EDITS: Edits = { values: {}, base: {} };
const useEdits = create<Record<ProjectId, Edits | undefined>>(() => ({}));

const differ = (a: unknown, b: unknown) => JSON.stringify(a) !== JSON.stringify(b);

function only(fields: SettingsField[], from: Partial<ProjectSettings>): Partial<ProjectSettings> {
  const picked: Partial<ProjectSettings> = {};
  for (const field of fields) Object.assign(picked, { [field]: from[field] });
  return picked;
}

/** A project's settings as `stored` has them, with the person's edits on top. */
export function useEditedSettings(project: ProjectId, stored: ProjectSettings) {
  const edits = useEdits((all) => all[project] ?? NO_EDITS);
  const settings = { ...stored, ...edits.values };
  const base = { ...stored, ...edits.base };

  function keep(values: ProjectSettings, from: ProjectSettings) {
    const edited = FIELDS.filter((field) => differ(values[field], from[field]));
    useEdits.setState({ [project]: { values: only(edited, values), base: only(edited, from) } });
  }
  const conflicts = FIELDS.filter(
    (field) => differ(base[field], stored[field]) && differ(settings[field], stored[field]),
  );
  return {
    settings,
    base,
    /** The edited fields that have meanwhile changed on disk too. */
    conflicts,
    edit: (change: Partial<ProjectSettings>) => keep({ ...settings, ...change }, base),
    keepMine: () => keep(settings, stored),
    takeStored: () => keep({ ...settings, ...only(conflicts, stored) }, stored),
    clear: () => useEdits.setState({ [project]: undefined }),
  };
}
