import { translated } from "../i18n/catalogue";

const english = {
  /** What comes before the host's own words, in a language that the host does not write. */
  leads: {
    invalid: "That cannot be done as asked.",
    notFound: "It was not found.",
    tooLarge: "It is past a limit.",
    busy: "Something else is using it. Try again soon.",
    io: "A file or a program could not be used.",
    storage: "The database cannot be used.",
    host: "The host cannot be reached.",
    config: "A setting needs fixing.",
    notARepository: "This folder is not a git repository.",
    noCommits: "This repository has no commit yet.",
    gitUnusable: "git is missing or too old.",
    git: "git reported a problem.",
    noModel: "No model is connected.",
    keychain: "The keychain cannot be used.",
    auth: "The provider wants a key, or refused the one it got.",
    credit: "The account is out of credit.",
    overflow: "The chat no longer fits the model's context.",
    rateLimited: "The provider is limiting requests.",
    unreachable: "The server cannot be reached.",
    provider: "The provider reported a problem.",
    agent: "The agent failed.",
    agentSignIn: "The agent is not signed in.",
    noProgress: "The agent was stopped, since it was making no progress.",
    capReached: "A spending cap was reached.",
    forgeSignIn: "The forge wants a token, or refused the one it got.",
    forge: "The forge reported a problem.",
    notAllowedToRun: "This is someone else's code, and it may not run yet.",
    internal: "Signalbox hit a fault of its own.",
  },
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
