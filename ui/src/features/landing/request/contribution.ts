import { GitPullRequest } from "lucide-react";
import { lazily } from "../../../base/components/lazily";
import type { Contribution } from "../../../extension/slots";
import { signalsOf } from "../../../model/signals";
import { REQUEST, showRequest } from "../land/showRequest";
import { AllowDialog, ForeignBanner, NotAllowed } from "./Foreign";
import { text } from "./messages";
import { RequestButton } from "./RequestButton";

const RequestPane = lazily(async () => (await import("./RequestPane")).RequestPane);

export default {
  documents: [
    { kind: REQUEST, icon: GitPullRequest, title: () => text.pullRequest, View: RequestPane },
  ],
  topBar: [{ id: "request", order: 50, View: RequestButton }],
  banners: [{ id: "foreign", order: 20, View: ForeignBanner }],
  overlays: [{ id: "allow", order: 72, View: AllowDialog }],
  failureViews: [{ codes: ["notAllowedToRun"], View: NotAllowed }],
  commands: [
    {
      id: "request.show",
      title: text.show,
      icon: GitPullRequest,
      at: ({ workspace }) =>
        workspace && Boolean(signalsOf(workspace.id)?.request) && (() => showRequest(workspace.id)),
    },
  ],
} satisfies Contribution;
