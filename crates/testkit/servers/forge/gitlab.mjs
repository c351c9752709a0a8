// GitLab's REST API, as far as Signalbox uses it.
import { MEMBERS, REPOSITORY, Refusal } from "./world.mjs";

const STATES = { open: "opened", merged: "merged", closed: "closed" };
const JOB_STATES = { pending: "running", success: "success", failure: "failed" };
const REVIEWER_STATES = { APPROVED: "approved", REQUEST_CHANGES: "requested_changes", COMMENT: "reviewed" };

export function gitlab(world) {
  let drafts = [];
  const approvers = new Set();
  const idOf = (path) => (path === REPOSITORY ? 1 : 2);
  const note = ({ id, user, body, at }) => ({ id, body, author: { username: user }, created_at: at, system: false });
  const item = ({ number, title, body, user, state, branch, fork }) => ({
    ...{ iid: number, title, description: body || null, author: { username: user }, state: STATES[state] },
    web_url: `${world.url}/${world.parent ?? REPOSITORY}/-/${branch ? "merge_requests" : "issues"}/${number}`,
    source_project_id: idOf(fork ?? REPOSITORY),
  });
  const jobsOf = (pull) =>
    world.checksOf(pull).map(({ id, context, state, description }) => ({
      ...{ id, name: context, status: JOB_STATES[state] },
      failure_reason: state === "failure" ? description : undefined,
    }));
  const titled = (title) => ({ title, draft: title.startsWith("Draft:") });

  function mergeRequest(pull) {
    const states = jobsOf(pull).map((job) => job.status);
    const status = ["running", "failed", "success"].find((state) => states.includes(state));
    const base = world.git("merge-base", pull.base, pull.head);
    return {
      ...item(pull),
      ...{ draft: Boolean(pull.draft), sha: pull.head, target_branch: pull.base },
      head_pipeline: status ? { id: pull.number, project_id: 1, status } : null,
      diff_refs: { base_sha: base, start_sha: base, head_sha: pull.head },
    };
  }

  function discussions(pull) {
    const lone = [...pull.reviews, ...pull.comments].filter((each) => each.body);
    const onLines = pull.threads.map(({ id, path, oldLine, newLine, commit, remarks }) => {
      const position = { head_sha: commit, new_path: path, old_line: oldLine ?? null, new_line: newLine ?? null };
      return { id: `thread-${id}`, notes: remarks.map((each) => ({ ...note(each), position, resolved: false })) };
    });
    const system = { id: "system", notes: [{ ...note({ id: 0, user: pull.user, body: "added 1 commit", at: "" }), system: true }] };
    return [system, ...onLines, ...lone.map((each) => ({ id: `lone-${each.id}`, notes: [each, ...(each.replies ?? [])].map(note) }))];
  }

  const at = "/api/v4/projects/*";
  const request = `${at}/merge_requests/*`;
  const routes = {
    "GET /api/v4/user": ({ user }) => ({ username: user }),
    [`GET ${at}`]: (_, path) => ({
      ...{ id: idOf(path), path_with_namespace: path, merge_method: "merge", squash_option: "default_off" },
      forked_from_project: world.parent && path === REPOSITORY ? { id: 2, path_with_namespace: world.parent } : undefined,
    }),
    [`GET ${at}/members/all`]: ({ paged }) =>
      paged([{ username: "stranger", access_level: 10 }, ...MEMBERS.map((username) => ({ username, access_level: 30 }))]),
    [`GET ${at}/issues`]: ({ paged, query }) =>
      paged(world.openIssues().filter(({ title }) => title.toLowerCase().includes(query.get("search").toLowerCase())).map(item)),
    [`GET ${at}/issues/*`]: (_, __, number) => {
      if (!world.issue(number)) throw new Refusal(404, "404 Not found");
      return item(world.issue(number));
    },
    [`GET ${at}/issues/*/notes`]: ({ paged }, _, number) => paged(world.issue(number).comments.map(note)),
    [`GET ${at}/merge_requests`]: ({ paged, query }) => {
      const [branch, reviewer] = [query.get("source_branch"), query.get("reviewer_username")];
      const reviews = (pull) => pull.reviewers.includes(reviewer) || pull.reviews.some(({ user }) => user === reviewer);
      return paged(world.openPulls().filter((pull) => (!branch || pull.branch === branch) && (!reviewer || reviews(pull))).map(item));
    },
    [`POST ${at}/merge_requests`]: ({ user, body }) => {
      const target = body.target_project_id === 1 ? REPOSITORY : world.parent;
      const fields = { ...titled(body.title), body: body.description, branch: body.source_branch, base: body.target_branch, target };
      return item(world.add(user, fields));
    },
    [`GET ${request}`]: (_, __, number) => mergeRequest(world.pull(number)),
    [`PUT ${request}`]: ({ body }, _, number) => {
      Object.assign(world.pull(number), body.title ? titled(body.title) : { base: body.target_branch });
    },
    [`GET ${request}/discussions`]: ({ paged }, _, number) => paged(discussions(world.pull(number))),
    [`POST ${request}/discussions/*/notes`]: ({ user, body }, _, number, id) => {
      const pull = world.pull(number);
      const thread = [...pull.threads, ...pull.reviews, ...pull.comments].find((each) => id.endsWith(`-${each.id}`));
      if (!thread.remarks) thread.replies ??= [];
      (thread.remarks ?? thread.replies).push(world.remark(user, body.body));
    },
    [`GET ${request}/reviewers`]: (_, __, number) => {
      const { reviewers, reviews } = world.pull(number);
      const states = [...reviews.map(({ user, state }) => [user, REVIEWER_STATES[state]]), ...reviewers.map((user) => [user, "unreviewed"])];
      return [...new Map(states)].map(([username, state]) => ({ user: { username }, state }));
    },
    [`GET ${request}/draft_notes`]: () => drafts,
    [`POST ${request}/draft_notes`]: ({ body: { note, position } }) => {
      const place = position && { path: position.new_path, oldLine: position.old_line ?? undefined, newLine: position.new_line ?? undefined };
      drafts.push({ body: note, ...place });
      return { id: ++world.lastId };
    },
    [`POST ${request}/approve`]: ({ user, body }, _, number) => {
      if (body.sha !== world.pull(number).head) throw new Refusal(409, "SHA does not match HEAD of source branch");
      approvers.add(user);
    },
    [`POST ${request}/draft_notes/bulk_publish`]: ({ user, body }, _, number) => {
      const objects = body.reviewer_state === "requested_changes";
      const state = approvers.delete(user) ? "APPROVED" : objects ? "REQUEST_CHANGES" : "COMMENT";
      const [comments, summary] = [drafts.filter((each) => each.path), drafts.find((each) => !each.path)];
      drafts = [];
      world.review(user, world.pull(number), { state, body: summary?.body, comments });
    },
    [`PUT ${request}/merge`]: ({ body }, _, number) => world.merge(number, body.sha, body.squash),
    [`GET ${at}/pipelines/*/jobs`]: ({ paged }, _, number) => paged(jobsOf(world.pull(number))),
    [`GET ${at}/jobs/*/trace`]: (_, __, id) => world.statuses.find((each) => each.id === Number(id)).log ?? "",
  };
  return { routes, apiPath: "/api/v4", limitPrefix: "ratelimit", limitStatus: 429 };
}
