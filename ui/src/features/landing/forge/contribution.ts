import { CircleDot, GitPullRequest } from "lucide-react";
import { lazily } from "../../../base/components/lazily";
import type { Contribution } from "../../../extension/slots";
import { text } from "./messages";
import { pick } from "./picking";
import { HomeLinks, Picking, ReviewRequests, SignIn } from "./views";

const ForgePage = lazily(async () => (await import("./ForgePage")).ForgePage);

export default {
  settings: [
    { id: "forges", order: 26, title: text.forges, icon: GitPullRequest, View: ForgePage },
  ],
  homeLinks: [{ id: "forge", order: 10, View: HomeLinks }],
  inboxSections: [{ id: "reviewRequests", order: 10, View: ReviewRequests }],
  overlays: [{ id: "forgeLists", order: 73, View: Picking }],
  failureViews: [{ codes: ["forgeSignIn"], View: SignIn }],
  commands: [
    {
      id: "issue.pick",
      title: text.lists.issue.command,
      icon: CircleDot,
      at: ({ project }) => project && (() => pick("issue")),
    },
    {
      id: "request.pick",
      title: text.lists.request.command,
      icon: GitPullRequest,
      at: ({ project }) => project && (() => pick("request")),
    },
  ],
} satisfies Contribution;
