// A GitHub or a GitLab on loopback, over a real bare repository: `node main.mjs KIND FOLDER`.
// It prints one line of JSON, and ends with its input. Tests play the other account through the
// part of Gitea's API that `stage.mjs` has, so one story runs on all three forges.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { github } from "./github.mjs";
import { gitlab } from "./gitlab.mjs";
import { stage } from "./stage.mjs";
import { Refusal, TOKENS, World } from "./world.mjs";

const [kind, folder] = process.argv.slice(2);
const world = new World(folder, kind === "github" ? "refs/pull" : "refs/merge-requests");
const dialect = await { github, gitlab }[kind](world);
const routes = { ...stage(world), ...dialect.routes };

/** Counts a request against the limit. False if none is left. */
function admit(headers) {
  const { limit } = world;
  const isLeft = limit.remaining > 0;
  if (isLeft) limit.remaining--;
  headers[`${dialect.limitPrefix}-limit`] = limit.all;
  headers[`${dialect.limitPrefix}-remaining`] = limit.remaining;
  headers[`${dialect.limitPrefix}-reset`] = Math.ceil(Date.now() / 1000) + 1800;
  return isLeft;
}

async function answer(request, headers) {
  const url = new URL(request.url, world.url);
  const body = JSON.parse((await text(request)) || "{}");
  const token = request.headers.authorization?.replace(/^\w+ /, "");
  const user = Object.keys(TOKENS).find((name) => TOKENS[name] === token);
  if (!url.pathname.startsWith("/api/v1/")) {
    const name = body.operationName ?? `${request.method} ${url.pathname}`;
    world.requests.push({ name, host: request.headers.host, hasToken: Boolean(token) });
    if (url.pathname.startsWith("/api/")) {
      if (!user || world.isRevoked) throw new Refusal(401, "Bad credentials");
      if (!admit(headers)) throw new Refusal(dialect.limitStatus, "API rate limit exceeded");
    }
  }
  // Two to a page, whatever is asked for, so that every list has pages.
  function paged(all) {
    const page = Number(url.searchParams.get("page") ?? 1);
    const next = new URL(url);
    next.searchParams.set("page", page + 1);
    if (page * 2 < all.length) headers.link = `<${next}>; rel="next"`;
    return all.slice(page * 2 - 2, page * 2);
  }
  for (const [route, handle] of Object.entries(routes)) {
    const found = new RegExp(`^${route.replaceAll("*", "([^/]+)")}$`).exec(`${request.method} ${url.pathname}`);
    const call = { user, body, query: url.searchParams, paged, headers };
    if (found) return handle(call, ...found.slice(1).map(decodeURIComponent));
  }
  throw new Refusal(404, "Not Found");
}

async function serve(request, response) {
  const headers = {};
  try {
    const body = await answer(request, headers);
    response.writeHead(headers.location ? 302 : 200, headers);
    response.end(typeof body === "string" ? body : JSON.stringify(body ?? {}));
  } catch (error) {
    response.writeHead(error.status ?? 500, headers).end(JSON.stringify({ message: error.message }));
  }
}

const listen = () =>
  new Promise((resolve) => {
    const server = createServer(serve).listen(0, "127.0.0.1", () =>
      resolve(`http://127.0.0.1:${server.address().port}`),
    );
  });
// Logs are kept at another origin, as GitHub's are.
[world.url, world.storeUrl] = await Promise.all([listen(), listen()]);
const apiUrl = `${world.url}${dialect.apiPath}`;
console.log(JSON.stringify({ kind, url: world.url, apiUrl, tokens: TOKENS, git: world.bare }));
process.stdin.on("end", () => process.exit()).resume();
