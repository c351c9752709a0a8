import { SquareCode } from "lucide-react";
import type { InWorkspace } from "../app/parts";
import { Button } from "../components/Button";
import { Problems } from "../components/Problems";
import { openInEditor } from "../editor/open";
import { hostIsHere } from "../platform/where";
import type { FileProblem } from "../protocol/generated";
import { projectFolder, useOverview } from "../state/overview";
import { text } from "./messages";

/** What is wrong in project.toml. A landing reads the project folder's, not the task's. */
export function SettingsProblems(props: InWorkspace & { problems: FileProblem[] }) {
  const folder = useOverview((overview) => projectFolder(overview, props.workspace.project)?.id);
  return (
    <Problems problems={props.problems}>
      {({ path, line }) =>
        hostIsHere &&
        folder && (
          <Button icon={SquareCode} onClick={() => openInEditor({ workspace: folder, path }, line)}>
            {text.editProblem}
          </Button>
        )
      }
    </Problems>
  );
}
