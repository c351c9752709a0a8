import { SquareCode } from "lucide-react";
import { Button } from "../../../base/components/Button";
import { Problems } from "../../../base/components/Problems";
import { hostIsHere } from "../../../base/platform/where";
import { features } from "../../../extension/api";
import type { InWorkspace } from "../../../extension/slots";
import type { FileProblem } from "../../../host/generated";
import { projectFolder, useOverview } from "../../../model/overview";
import { text } from "./messages";

/** What is wrong in project.toml. A landing reads the project folder's, not the task's. */
export function SettingsProblems(props: InWorkspace & { problems: FileProblem[] }) {
  const folder = useOverview((overview) => projectFolder(overview, props.workspace.project)?.id);
  return (
    <Problems problems={props.problems}>
      {({ path, line }) =>
        hostIsHere &&
        folder && (
          <Button
            icon={SquareCode}
            onClick={() => features.openInEditor({ workspace: folder, path }, line)}
          >
            {text.editProblem}
          </Button>
        )
      }
    </Problems>
  );
}
