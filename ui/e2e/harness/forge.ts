// A forge with two accounts: our own GitHub, or under `--mode forge` a real Gitea.
import { join } from "node:path";
import type { Folder } from "./folder";
import { firstLine, type Machine } from "./machine";

const TESTKIT = join(import.meta.dirname, "../../../crates/testkit");

export const IS_REAL_FORGE = import.meta.env.MODE === "forge";

/** Puts a project on the forge as `author`, and gives `reviewer` a clone. */
export async function onForge(machine: Machine, project: Folder, { signedIn = true } = {}) {
  const script = IS_REAL_FORGE ? ["peers/forge/gitea.mjs"] : ["servers/forge/main.mjs", "github"];
  const [file = "", ...args] = script;
  const server = machine.start("node", [
    join(TESTKIT, file),
    ...args,
    machine.folder("forge").path,
  ]);
  const { kind, url, apiUrl, tokens, git } = JSON.parse(await firstLine(server));
  const { host } = new URL(url);
  const remote = (account: string) =>
    `http://${account}:${tokens[account]}@${host}/author/shop.git`;
  for (const account of git ? ["author", "reviewer"] : []) {
    project.git("config", "--global", "--add", `url.${git}.insteadOf`, remote(account));
  }
  project.git("remote", "add", "origin", remote("author"));
  project.git("push", "--set-upstream", "origin", "main");
  const theirs = machine.folder("theirs");
  theirs.git("clone", remote("reviewer"), ".");
  theirs.git("config", "user.email", "reviewer@example.invalid");
  if (signedIn) {
    const table = `[forges."${host}"]\nkind = "${kind}"\napi_url = "${apiUrl}"\ntoken_env = "FORGE"\n`;
    machine.data.write({ "config.toml": `${machine.data.read("config.toml")}\n${table}` });
    machine.env.FORGE = tokens.author;
  }

  /** A request of the reviewer's about the repository. With a body it is a POST. */
  async function api(path: string, body?: object) {
    const response = await fetch(`${url}/api/v1/repos/author/shop/${path}`, {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${tokens.reviewer}`, "content-type": "application/json" },
      body: JSON.stringify(body),
    });
    const answer = await response.text();
    if (!response.ok) throw new Error(`${path}: ${answer}`);
    return answer && JSON.parse(answer);
  }
  return { api, theirs, apiUrl, token: tokens.author };
}
