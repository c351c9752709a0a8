import { useState } from "react";
import * as z from "zod/mini";
import { create } from "zustand";
import { Button } from "../../../base/components/Button";
import { Field, Input } from "../../../base/components/Field";
import { FormDialog } from "../../../base/components/FormDialog";
import { reportFailure } from "../../../base/feedback/toasts";
import { features } from "../../../extension/api";
import { call } from "../../../host/client/calls";
import type { Project } from "../../../host/generated";
import type { Place } from "../../../model/place";
import { remembered } from "../../../model/remembered";
import { text } from "./messages";
import { show } from "./opening";
import styles from "./projects.module.css";

type Question = "clone" | "create" | "rename" | "forget";

const useQuestion = create<Question | null>(() => null);
export const askAboutProject = (question: Question) => useQuestion.setState(question, true);
const close = () => useQuestion.setState(null, true);

const projectsFolder = remembered("projectsFolder", z.string(), "~");

export function ProjectDialogs({ project }: Place) {
  const question = useQuestion();
  switch (question) {
    case null:
      return null;
    case "clone":
    case "create":
      return <NewProject way={question} />;
    case "rename":
      return project && <Rename project={project} />;
    case "forget":
      return (
        project && (
          <FormDialog
            title={text.forgetTitle(project.name)}
            hint={text.forgetHint}
            confirm={text.forgetConfirm}
            act={() => call("project.forget", { project: project.id }).then(close)}
            onClose={close}
          />
        )
      );
  }
}

function NewProject({ way }: { way: "clone" | "create" }) {
  const [typed, setTyped] = useState("");
  const parent = projectsFolder.useValue();
  const words = text[way];
  async function make() {
    show(
      await (way === "clone"
        ? call("project.clone", { source: typed, parent: parent.trim() })
        : call("project.create", { name: typed, parent: parent.trim() })),
    );
    close();
  }
  const browse = () =>
    features
      .chooseFolder(text.parent)
      .then((path) => path && projectsFolder.set(path), reportFailure);
  return (
    <FormDialog
      title={words.title}
      confirm={words.confirm}
      disabled={!typed.trim() || !parent.trim()}
      act={make}
      onClose={close}
    >
      <Field label={words.label} hint={words.hint}>
        {(control) => (
          <Input {...control} value={typed} onChange={(event) => setTyped(event.target.value)} />
        )}
      </Field>
      <Field label={text.parent}>
        {(control) => (
          <div className={styles.beside}>
            <Input
              {...control}
              value={parent}
              onChange={(event) => projectsFolder.set(event.target.value)}
            />
            <Button large onClick={browse}>
              {text.browse}
            </Button>
          </div>
        )}
      </Field>
    </FormDialog>
  );
}

function Rename({ project }: { project: Project }) {
  const [name, setName] = useState(project.name);
  return (
    <FormDialog
      title={text.renameTitle}
      confirm={text.renameConfirm}
      disabled={!name.trim()}
      act={() => call("project.rename", { project: project.id, name }).then(close)}
      onClose={close}
    >
      <Field label={text.create.label} hint={text.renameHint}>
        {(control) => (
          <Input {...control} value={name} onChange={(event) => setName(event.target.value)} />
        )}
      </Field>
    </FormDialog>
  );
}
