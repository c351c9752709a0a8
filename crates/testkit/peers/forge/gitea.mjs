// A real Gitea on loopback, with three accounts and the empty repository author/shop:
// `node gitea.mjs FOLDER`. It prints what `servers/forge/main.mjs` does, and ends with its input.
import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";

const folder = join(process.argv[2], "gitea");
const port = await new Promise((resolve) => {
  const probe = createServer().listen(0, "127.0.0.1", () => {
    const { port } = probe.address();
    probe.close(() => resolve(port));
  });
});
const url = `http://127.0.0.1:${port}`;
mkdirSync(folder, { recursive: true });
writeFileSync(
  join(folder, "app.ini"),
  `WORK_PATH = ${folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = ${url}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[api]
; So that every list has pages.
MAX_RESPONSE_ITEMS = 2
DEFAULT_PAGING_NUM = 2
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
`,
);

// It refuses to run as root, so it gets a user namespace in which it is nobody.
const asNobody = "--dev-bind / / --unshare-user --uid 65534 --gid 65534 --die-with-parent".split(" ");
const gitea = [...asNobody, "gitea", "--config", join(folder, "app.ini")];
const PATH = [join(import.meta.dirname, "node_modules/.gitea/bin"), process.env.PATH].join(delimiter);
const env = { PATH, HOME: folder, USER: "nobody" };
const run = (line) => execFileSync("bwrap", [...gitea, ...line.split(" ")], { env, encoding: "utf8" });

run("migrate");
const tokens = {};
for (const name of ["author", "reviewer", "stranger"]) {
  const account = `--username ${name} --email ${name}@example.invalid --random-password`;
  const said = run(`admin user create ${account} --must-change-password=false --access-token`);
  tokens[name] = /\b[0-9a-f]{40}\b/.exec(said)[0];
}
const server = spawn("bwrap", [...gitea, "web"], { env, stdio: ["ignore", "pipe", "inherit"] });
await new Promise((resolve, reject) => {
  server.once("exit", (code) => reject(new Error(`Gitea ended with ${code}`)));
  createInterface(server.stdout).on("line", (line) => line.includes("Starting new Web server") && resolve());
});

async function call(method, path, body) {
  const headers = { authorization: `token ${tokens.author}`, "content-type": "application/json" };
  const response = await fetch(`${url}/api/v1/${path}`, { method, headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
}
await call("POST", "user/repos", { name: "shop", default_branch: "main" });
await call("PUT", "repos/author/shop/collaborators/reviewer", { permission: "write" });
console.log(JSON.stringify({ kind: "gitea", url, apiUrl: `${url}/api/v1`, tokens, git: null }));
process.stdin.on("end", () => process.exit()).resume();
