import { ShieldCheck } from "lucide-react";
import type { Contribution } from "../../../extension/slots";
import { projectFolder, useOverview } from "../../../model/overview";
import { text } from "./messages";
import { reviewTrust, TrustDialog } from "./TrustDialog";

export default {
  overlays: [{ id: "trust", order: 40, View: TrustDialog }],
  commands: [
    {
      id: "trust.review",
      title: text.open,
      icon: ShieldCheck,
      at({ project, workspace }) {
        const within = workspace ?? (project && projectFolder(useOverview.getState(), project.id));
        return within && (() => reviewTrust(within.id));
      },
    },
  ],
} satisfies Contribution;
