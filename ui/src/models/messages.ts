import { translated } from "../language/catalogue";

const english = {
  models: "Models",
  model: "Model",
  connectModel: "Connect a model",
  openSettings: "Model settings",
  chooseModel: "Choose a model",
  searchModels: "Search models…",
  chosen: "Chosen",
  modelIs: (name: string) => `Model: ${name}`,
  firstHint: "An agent needs one. Everything but chat works without.",
  connectServer: "Connect a server",
  address: "Server address",
  addressHint: "Any server that speaks OpenAI Chat Completions, local or in the cloud.",
  key: "API key",
  keyHint: "Kept in your system's keychain.",
  variable: "Key variable",
  variableHint: "Or read the key from the environment.",
  optional: "Optional",
  connect: "Connect",
  name: "Provider name",
  nameHint: "Replaces a provider of the same name.",
  use: "Use this model",
  connected: (model: string) => `Connected. New chats use ${model}.`,
  noneListed: "The server answered, but lists no models.",
  noneListedHint: "Type the name of one that it serves.",
  defaultModel: "Default model",
  defaultHint: "New chats start with it.",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
