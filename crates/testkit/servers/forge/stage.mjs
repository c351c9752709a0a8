// How a test plays other people, in the words of Gitea's API, and how it sets faults.
export function stage(world) {
  const at = "/api/v1/repos/author/shop";
  const item = (number) => world.issue(number) ?? world.pull(number);
  return {
    [`POST ${at}/issues`]: ({ user, body }) => world.add(user, body),
    [`GET ${at}/issues/*`]: (_, number) => item(number),
    [`POST ${at}/issues/*/comments`]: ({ user, body }, number) => {
      item(number).comments.push(world.remark(user, body.body));
    },
    [`POST ${at}/statuses/*`]: ({ body }, sha) => {
      world.statuses.push({ id: ++world.lastId, sha, ...body });
    },
    [`POST ${at}/pulls`]: ({ user, body: { head, ...fields } }) => world.add(user, { ...fields, branch: head }),
    [`GET ${at}/pulls/*`]: (_, number) => {
      const pull = world.pull(number);
      return { ...pull, merged: pull.state === "merged", base: { ref: pull.base }, head: { sha: pull.head } };
    },
    [`POST ${at}/pulls/*/merge`]: ({ body }, number) => world.merge(number, world.pull(number).head, body.Do === "squash"),
    [`POST ${at}/pulls/*/close`]: (_, number) => void Object.assign(world.pull(number), { state: "closed" }),
    [`POST ${at}/pulls/*/requested_reviewers`]: ({ body }, number) => {
      world.pull(number).reviewers.push(...body.reviewers);
    },
    [`POST ${at}/pulls/*/reviews`]: ({ user, body }, number) => {
      const comments = (body.comments ?? []).map(({ path, body, new_position }) => ({ path, body, newLine: new_position }));
      return world.review(user, world.pull(number), { state: body.event, body: body.body, comments });
    },
    [`GET ${at}/pulls/*/reviews`]: (_, number) => world.pull(number).reviews,
    [`GET ${at}/pulls/*/reviews/*/comments`]: (_, number, id) => {
      const { comments } = world.pull(number).reviews.find((review) => review.id === Number(id));
      return comments.map(({ path, body, newLine }) => ({ path, body, position: newLine ?? 0 }));
    },
    "POST /api/v1/world": ({ body }) => void Object.assign(world, body),
    "GET /api/v1/requests": () => world.requests.splice(0),
  };
}
