// GitHub Enterprise Server's REST and GraphQL APIs, as far as Signalbox uses them.
import { createRequire } from "node:module";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { MEMBERS, REPOSITORY, Refusal } from "./world.mjs";

/**
 * Runs an operation by GitHub's published schema, which checks it and its answer. That is too large
 * for every run, so without `GITHUB_SCHEMA_PACKAGES` the answer goes out as it is.
 */
function executor() {
  const folder = process.env.GITHUB_SCHEMA_PACKAGES;
  if (!folder) return (_, data) => ({ data });
  const { buildSchema, graphqlSync } = createRequire(join(folder, "."))(join(folder, "graphql"));
  const source = readFileSync(join(folder, "@octokit/graphql-schema/schema.graphql"), "utf8");
  const schema = buildSchema(source, { assumeValid: true });
  return ({ query, operationName, variables }, rootValue) =>
    graphqlSync({ schema, source: query, operationName, variableValues: variables, rootValue });
}

function connection(all, after) {
  const start = Number(after ?? 0);
  const nodes = all.slice(start, start + 2);
  const endCursor = nodes.length > 0 ? String(start + nodes.length) : null;
  return { nodes, pageInfo: { hasNextPage: start + 2 < all.length, endCursor } };
}

const CONCLUSIONS = { success: "SUCCESS", failure: "FAILURE" };
const REVIEW_STATES = { APPROVE: "APPROVED", REQUEST_CHANGES: "REQUEST_CHANGES", COMMENT: "COMMENT" };

export function github(world) {
  const execute = executor();
  const author = (login) => ({ __typename: "User", login });
  const remark = ({ id, user, body, at }) => ({ id: `remark-${id}`, body, createdAt: at, author: author(user) });
  const item = ({ number, title, body, user, branch }) => ({
    __typename: branch ? "PullRequest" : "Issue",
    ...{ number, title, body, author: author(user) },
    url: `${world.url}/${world.parent ?? REPOSITORY}/${branch ? "pull" : "issues"}/${number}`,
  });
  const threadOf = (id) => world.items.flatMap((each) => each.threads).find((each) => `thread-${each.id}` === id);
  const remarksOf = ({ remarks, commit }, after) =>
    connection(remarks.map((each) => ({ ...remark(each), state: "SUBMITTED", originalCommit: { oid: commit } })), after);

  function commits(pull, after) {
    const checks = world.checksOf(pull).map(({ id, context, state, description }) => ({
      __typename: "CheckRun",
      ...{ databaseId: id, name: context, title: description },
      status: state === "pending" ? "IN_PROGRESS" : "COMPLETED",
      conclusion: CONCLUSIONS[state] ?? null,
    }));
    const checkRunCountsByState = checks.map((each) => ({ state: each.conclusion ?? "PENDING", count: 1 }));
    const contexts = { ...connection(checks, after), checkRunCountsByState };
    return { nodes: [{ commit: { statusCheckRollup: checks.length > 0 ? { contexts } : null } }] };
  }

  const pullRequest = (pull, cursors) => ({
    ...item(pull),
    id: `pull-${pull.number}`,
    ...{ state: pull.state.toUpperCase(), isDraft: Boolean(pull.draft), baseRefName: pull.base, headRefOid: pull.head },
    updatedAt: [...pull.reviews, ...pull.comments].map((each) => each.at).sort().at(-1) ?? "2020-01-01T00:00:00Z",
    latestOpinionatedReviews: {
      nodes: [...new Map(pull.reviews.filter((each) => each.state !== "COMMENT").map((each) => [each.user, each])).values()].map(
        ({ state, commit }) => ({ state: state === "APPROVED" ? state : "CHANGES_REQUESTED", commit: { oid: commit } }),
      ),
    },
    commits: commits(pull, cursors.checks),
    reviewThreads: connection(
      pull.threads.map((thread) => ({
        ...{ id: `thread-${thread.id}`, path: thread.path, isResolved: false },
        ...{ diffSide: thread.newLine ? "RIGHT" : "LEFT", originalLine: thread.newLine ?? thread.oldLine },
        comments: remarksOf(thread),
      })),
      cursors.threads,
    ),
    reviews: connection(pull.reviews.map(remark), cursors.reviews),
    comments: connection(pull.comments.map(remark), cursors.comments),
  });
  const pullOf = (id) => world.pull(id.replace("pull-", ""));

  const operations = {
    Issues({ search }, user) {
      const words = [...search.matchAll(/"(.*?)"/g)].map(([, word]) => word.toLowerCase());
      const all = (search.includes("is:pr") ? world.openPulls() : world.openIssues())
        .filter(({ reviewers }) => !search.includes("review-requested:@me") || reviewers.includes(user))
        .filter(({ title }) => words.every((word) => title.toLowerCase().includes(word)));
      return { search: { nodes: all.map(item) } };
    },
    Issue({ number, comments }) {
      const issue = world.issue(number);
      return { repository: { issue: issue ? { ...item(issue), comments: connection(issue.comments.map(remark), comments) } : null } };
    },
    Stamps: ({ ids }) => ({ nodes: ids.map((id) => pullRequest(pullOf(id), {})) }),
    PullRequest: ({ number, ...cursors }) => ({
      repository: {
        ...{ mergeCommitAllowed: true, squashMergeAllowed: true, rebaseMergeAllowed: false },
        viewerDefaultMergeMethod: "MERGE",
        pullRequest: world.items[number - 1]?.branch ? pullRequest(world.pull(number), cursors) : null,
      },
    }),
    Thread: ({ id, comments }) => ({ node: { __typename: "PullRequestReviewThread", comments: remarksOf(threadOf(id), comments) } }),
    Reply({ thread, body }, user) {
      threadOf(thread).remarks.push(world.remark(user, body));
      return { addPullRequestReviewThreadReply: { comment: { id: `remark-${world.lastId}` } } };
    },
    MarkReady({ id }) {
      pullOf(id).draft = false;
      return { markPullRequestReadyForReview: { pullRequest: { isDraft: false } } };
    },
  };

  const at = "/api/v3/repos/*/shop";
  const listed = ({ number, fork }) => ({ number, head: { repo: { full_name: fork ?? REPOSITORY } } });
  const routes = {
    "POST /api/graphql": ({ user, body }) => execute(body, operations[body.operationName](body.variables, user)),
    "GET /api/v3/user": ({ user }) => ({ login: user }),
    [`GET ${at}`]: (_, owner) => ({
      full_name: `${owner}/shop`,
      parent: world.parent && owner === "author" ? { full_name: world.parent } : undefined,
    }),
    [`GET ${at}/collaborators`]: ({ paged }) => paged(MEMBERS.map((login) => ({ login }))),
    [`GET ${at}/pulls`]: ({ paged, query }) =>
      paged(world.openPulls().filter(({ branch }) => query.get("head").endsWith(`:${branch}`)).map(listed)),
    [`POST ${at}/pulls`]: ({ user, body: { head, ...fields } }, owner) =>
      listed(world.add(user, { ...fields, branch: head.split(":")[1], target: `${owner}/shop` })),
    [`PATCH ${at}/pulls/*`]: ({ body }, _, number) => void Object.assign(world.pull(number), body),
    [`PUT ${at}/pulls/*/merge`]: ({ body }, _, number) => world.merge(number, body.sha, body.merge_method === "squash"),
    [`POST ${at}/pulls/*/reviews`]: ({ user, body }, _, number) => {
      const pull = world.pull(number);
      if (pull.user === user && body.event !== "COMMENT") throw new Refusal(422, "Can not review your own pull request");
      const comments = body.comments.map(({ path, body, side, line }) => ({ path, body, [side === "LEFT" ? "oldLine" : "newLine"]: line }));
      world.review(user, pull, { state: REVIEW_STATES[body.event], body: body.body, comments });
    },
    [`POST ${at}/issues/*/comments`]: ({ user, body }, _, number) => {
      world.pull(number).comments.push(world.remark(user, body.body));
    },
    [`GET ${at}/actions/jobs/*/logs`]: ({ headers }, _, id) => {
      headers.location = `${world.storeUrl}/logs/${id}`;
    },
    "GET /logs/*": (_, id) => world.statuses.find((each) => each.id === Number(id)).log ?? "",
  };
  return { routes, apiPath: "/api/v3", limitPrefix: "x-ratelimit", limitStatus: 403 };
}
