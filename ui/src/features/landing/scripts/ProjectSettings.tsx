import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { Button } from "../../../base/components/Button";
import { ErrorNotice, Notice } from "../../../base/components/ErrorNotice";
import { Field, TextArea } from "../../../base/components/Field";
import { Problems } from "../../../base/components/Problems";
import { QueryView } from "../../../base/components/QueryView";
import { Select } from "../../../base/components/Select";
import { useAction } from "../../../base/components/useAction";
import { toast } from "../../../base/feedback/toasts";
import { call } from "../../../host/client/calls";
import { filesOf, hostQuery, refresh } from "../../../host/client/queries";
import type {
  AfterTurn,
  Project,
  Script,
  ProjectSettings as Settings,
  SettingsPage,
  Suggestion,
} from "../../../host/generated";
import { usePlace } from "../../../model/place";
import { text } from "./messages";
import { SCRIPTS } from "./scripts";
import styles from "./scripts.module.css";
import type { SettingsField } from "./settingsEdits";
import { useEditedSettings } from "./settingsEdits";

export function ProjectSettings() {
  const { project } = usePlace();
  return project ? <Loaded key={project.id} project={project} /> : <p>{text.noProject}</p>;
}

function Loaded({ project }: { project: Project }) {
  // Never from the cache: the form starts from the files as they are now.
  const page = hostQuery("fixed", "project.settings", { project: project.id });
  const query = useQuery({ ...page, gcTime: 0, refetchOnMount: "always" });
  return (
    <QueryView query={query}>
      {(loaded) => <Form project={project} reload={query.refetch} {...loaded} />}
    </QueryView>
  );
}

const FIX_ROUNDS = [0, 1, 2, 3, 4, 5];
const choiceOf = ({ check, mendRounds }: AfterTurn) => (check ? String(mendRounds) : "off");

function describeStored(field: SettingsField, stored: Settings): string {
  if (field === "afterTurn") {
    const { check, mendRounds } = stored.afterTurn;
    return `${text.afterTurn}: ${check ? text.fixRounds(mendRounds) : text.doNothing}`;
  }
  if (field === "requireFreshSpecs")
    return `${text.drift}: ${stored[field] ? text.driftStops : text.driftWarns}`;
  return `${text.labels[field]}: ${stored[field] ?? ""}`;
}

function Form({
  project,
  suggestions,
  problems,
  reload,
  ...page
}: SettingsPage & { project: Project; reload(): Promise<unknown> }) {
  const { workspace } = usePlace();
  const edits = useEditedSettings(project.id, page.settings);
  const { settings, base, conflicts, edit } = edits;
  const save = useAction(async () => {
    // After a refusal too, to show what has changed on disk.
    await call("project.saveSettings", { project: project.id, settings, base }).finally(reload);
    edits.clear();
    if (workspace) refresh(filesOf(workspace.id));
    toast({ message: text.saved });
  });
  const lines = settings.include.split("\n").filter(Boolean);
  const field = (name: "include" | "cache" | Script, offers: Suggestion[]) => (
    <div key={name} className={styles.setting}>
      <Field label={text.labels[name]} hint={text.hints[name]}>
        {(control) => (
          <TextArea
            {...control}
            rows={Math.min((settings[name] ?? "").split("\n").length, 8)}
            spellCheck={false}
            value={settings[name] ?? ""}
            onChange={(event) => edit({ [name]: event.target.value })}
          />
        )}
      </Field>
      <div className={styles.offers}>
        {offers.map(({ value, source }) => (
          <Button
            key={value}
            icon={Plus}
            title={text.suggestedBy(source)}
            onClick={() => {
              const next = name === "include" ? [...lines, value].join("\n") : value;
              edit({ [name]: next });
            }}
          >
            <code className="truncate">{value}</code>
          </Button>
        ))}
      </div>
    </div>
  );
  return (
    <>
      <p className={styles.about}>{text.about(project.name)}</p>
      <Problems problems={problems} />
      {SCRIPTS.map((script) =>
        field(
          script,
          suggestions.filter((each) => each.script === script && settings[script] === ""),
        ),
      )}
      {field(
        "include",
        suggestions.filter((each) => each.script === null && !lines.includes(each.value)),
      )}
      {field("cache", [])}
      <Field label={text.afterTurn} hint={text.afterTurnHint}>
        {(control) => (
          <Select
            {...control}
            value={choiceOf(settings.afterTurn)}
            options={[
              { value: "off", label: text.doNothing },
              ...FIX_ROUNDS.map((rounds) => ({
                value: `${rounds}`,
                label: text.fixRounds(rounds),
              })),
            ]}
            onChange={(choice) => {
              const afterTurn = { check: choice !== "off", mendRounds: Number(choice) || 0 };
              edit({ afterTurn });
            }}
          />
        )}
      </Field>
      <Field label={text.drift}>
        {(control) => (
          <Select
            {...control}
            value={settings.requireFreshSpecs ? "stop" : "warn"}
            options={[
              { value: "warn", label: text.driftWarns },
              { value: "stop", label: text.driftStops },
            ]}
            onChange={(choice) => edit({ requireFreshSpecs: choice === "stop" })}
          />
        )}
      </Field>
      <div className={styles.save}>
        {conflicts.length > 0 ? (
          <Notice
            tone="warning"
            message={text.changedOnDisk}
            output={conflicts.map((name) => describeStored(name, page.settings)).join("\n")}
          >
            <Button
              onClick={() => {
                edits.keepMine();
                save.reset();
              }}
            >
              {text.keepMine}
            </Button>
            <Button
              onClick={() => {
                edits.takeStored();
                save.reset();
              }}
            >
              {text.takeStored}
            </Button>
          </Notice>
        ) : (
          save.error && <ErrorNotice failure={save.error} />
        )}
        <Button
          variant="primary"
          busy={save.isPending}
          disabled={conflicts.length > 0}
          onClick={() => save.mutate()}
        >
          {text.save}
        </Button>
      </div>
    </>
  );
}
