import { translated } from "../../../base/i18n/catalogue";

const english = {
  forges: "Forges",
  noProject: "Open a project to sign in to its forge.",
  noForge: "This project has no remote on a forge.",
  about: (repository: string) =>
    `This project's issues and pull requests are at ${repository}. What you set here holds for every project on that host.`,
  signedIn: (account: string) => `Signed in as ${account}`,
  kind: "Kind of forge",
  kinds: { github: "GitHub", gitlab: "GitLab", gitea: "Gitea or Forgejo" },
  apiUrl: "Address of the API",
  apiUrlHint: "Leave it empty for the usual one. The token is sent only there.",
  token: "Token",
  tokenHint: "It is kept in the keychain.",
  inKeychain: "One is in the keychain. Leave this empty to keep it.",
  from: (source: string) => `One comes from ${source}.`,
  scopes: {
    github: "It needs the repo scope.",
    gitlab: "It needs the api scope.",
    gitea: "It must write repositories and issues, and read the user.",
  },
  removeToken: "Remove the token",
  save: "Save",
  signIn: "Sign in to the forge",
  lists: {
    issue: {
      command: "Start from an issue…",
      title: "Issues",
      placeholder: "Search issues, or give a number or an address",
      none: "No open issue was found.",
    },
    request: {
      command: "Review a pull request…",
      title: "Pull requests",
      placeholder: "Search pull requests, or give a number or an address",
      none: "No open pull request was found.",
    },
  },
  asking: "Asking the forge…",
  open: (item: string) => `Open ${item}`,
  reviewRequested: "Review requested",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
