import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export class Folder {
  constructor(
    readonly path: string,
    private readonly env: Record<string, string>,
  ) {
    mkdirSync(path, { recursive: true });
  }

  write(files: Record<string, string | Buffer>) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.path, name)), { recursive: true });
      writeFileSync(join(this.path, name), content);
    }
    return this;
  }

  read(name: string) {
    return readFileSync(join(this.path, name), "utf8");
  }

  /** Returns what the program printed, and throws if it fails. */
  run(program: string, ...args: string[]) {
    const options = { cwd: this.path, env: this.env, stdio: "pipe", encoding: "utf8" } as const;
    return execFileSync(program, args, options).trim();
  }

  git(...args: string[]) {
    return this.run("git", ...args);
  }

  commit(message: string) {
    this.git("add", "--all");
    this.git("commit", "--allow-empty", "--message", message);
    return this;
  }

  /** The repository's linked worktrees, which are its managed workspaces. */
  worktrees() {
    const paths = this.git("worktree", "list", "--porcelain").match(/(?<=^worktree ).*/gm) ?? [];
    return paths.slice(1).map((path) => new Folder(path, this.env));
  }
}
