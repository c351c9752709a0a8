// Choosing an issue to start from, or a pull request to review.
import { create } from "zustand";
import { features } from "../../../extension/api";
import { call } from "../../../host/client/calls";
import { filesOf, refresh } from "../../../host/client/queries";
import type { ProjectId } from "../../../host/generated";
import { draftOf, editDraft } from "../../../model/drafts";
import { goHome, goToWorkspace } from "../../../model/place";

/** The list that is open. */
export const usePicking = create<"issue" | "request" | null>(() => null);

export const pick = (list: "issue" | "request" | null) => usePicking.setState(list, true);

/** Puts an issue in the box for a new task, in place of any other. */
export async function attachIssue(project: ProjectId, item: string): Promise<void> {
  const issue = await call("issue.document", { project, item });
  const others = draftOf(project).documents.filter((each) => !each.issue);
  editDraft(project, { documents: [issue, ...others] });
  goHome(project);
}

export async function checkOut(project: ProjectId, item: string): Promise<void> {
  const workspace = await call("request.checkout", { project, item });
  refresh(filesOf(workspace.id));
  goToWorkspace(workspace);
  features.showReview(workspace.id);
}
