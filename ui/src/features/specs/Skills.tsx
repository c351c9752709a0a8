import { BookText, Brain, FilePenLine, ScanSearch, Sprout } from "lucide-react";
import { Button } from "../../base/components/Button";
import { Tooltip } from "../../base/components/Tooltip";
import type { Project } from "../../host/generated";
import { editDraft, useDraft } from "../../model/drafts";
import { text } from "./messages";
import styles from "./specs.module.css";

const SKILLS = [
  ["write-specs", BookText],
  ["spec-first", FilePenLine],
  ["audit-specs", ScanSearch],
  ["new-project", Sprout],
  ["remember", Brain],
] as const;

/** Each puts its command before what is typed, so the person can still add to it. */
export function Skills({ project, onChosen }: { project: Project; onChosen(): void }) {
  const draft = useDraft(project.id).text;
  const chosen = SKILLS.find(([name]) => `${draft} `.startsWith(`/${name} `))?.[0];
  const rest = chosen ? draft.slice(chosen.length + 2) : draft;
  return (
    <fieldset className={styles.skills} aria-label={text.skills}>
      {SKILLS.map(([name, icon]) => (
        <Tooltip key={name} label={text.skillHints[name]}>
          <Button
            icon={icon}
            className={styles.toggle}
            aria-pressed={name === chosen}
            onClick={() => {
              editDraft(project.id, { text: name === chosen ? rest : `/${name} ${rest}` });
              onChosen();
            }}
          >
            {text.skillNames[name]}
          </Button>
        </Tooltip>
      ))}
    </fieldset>
  );
}
