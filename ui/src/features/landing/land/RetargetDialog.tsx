import { FormDialog } from "../../../base/components/FormDialog";
import type { InWorkspace } from "../../../extension/slots";
import { call } from "../../../host/client/calls";
import { text } from "./messages";
import { TargetField } from "./TargetField";
import { updateFromBase, useRetargeting } from "./update";
import { useTarget } from "./useTarget";

const close = () => useRetargeting.setState(null, true);

/** Asks which branch to update from, when a workspace's base is gone. */
export function RetargetDialog() {
  const workspace = useRetargeting();
  return workspace && <Question workspace={workspace} />;
}

function Question({ workspace }: InWorkspace) {
  const target = useTarget(workspace.id);
  async function update() {
    await call("workspace.retarget", { workspace: workspace.id, base: target.value.trim() });
    await updateFromBase(workspace);
    close();
  }
  return (
    <FormDialog
      title={text.retargetTitle}
      hint={text.retargetHint}
      confirm={target.branch ? text.update(target.branch) : text.updateCommand}
      disabled={!target.isConfirmed}
      act={update}
      onClose={close}
    >
      <TargetField workspace={workspace} target={target} />
    </FormDialog>
  );
}
