import { Activity } from "lucide-react";
import type { Contribution } from "../../../extension/slots";
import { JobsBadge, JobsPane } from "./JobsPane";
import { text } from "./messages";
import { showJobs } from "./useJobs";

export default {
  panes: [
    {
      id: "jobs",
      region: "bottom",
      order: 50,
      title: text.jobs,
      icon: Activity,
      Badge: JobsBadge,
      View: JobsPane,
    },
  ],
  commands: [
    {
      id: "jobs.show",
      title: text.show,
      icon: Activity,
      at: ({ workspace }) => workspace && (() => showJobs(workspace.id)),
    },
  ],
} satisfies Contribution;
