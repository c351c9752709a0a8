// What a forge holds, in no forge's words.
import { execFileSync } from "node:child_process";
import { join } from "node:path";

export const REPOSITORY = "author/shop";
/** The stranger may comment, and may not push. */
export const TOKENS = { author: "token-of-author", reviewer: "token-of-reviewer", stranger: "token-of-stranger" };
export const MEMBERS = ["author", "reviewer"];

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export class World {
  /** Issues and pull requests. */
  items = [];
  statuses = [];
  requests = [];
  limit = { all: 5000, remaining: 5000 };
  /** Another repository that this one is a fork of. Its pull requests are kept here too. */
  parent = null;
  lastId = 0;

  constructor(folder, headRefs) {
    this.bare = join(folder, "shop.git");
    this.headRefs = headRefs;
    execFileSync("git", ["init", "-q", "--bare", "-b", "main", this.bare]);
  }

  git(...args) {
    const identity = ["-c", "user.name=Forge", "-c", "user.email=forge@example.invalid"];
    return execFileSync("git", ["-C", this.bare, ...identity, ...args], { encoding: "utf8" }).trim();
  }

  remark(user, body, more = {}) {
    return { id: ++this.lastId, user, body, at: new Date(this.lastId * 1000).toISOString(), ...more };
  }

  add(user, fields) {
    const lists = { comments: [], reviews: [], threads: [], reviewers: [] };
    const item = { number: this.items.length + 1, user, state: "open", body: "", ...lists, ...fields };
    this.items.push(item);
    return item.branch ? this.pull(item.number) : item;
  }

  issue(number) {
    return this.items.find((each) => each.number === Number(number) && !each.branch);
  }

  /** A pull request, whose head follows its branch while it is open. */
  pull(number) {
    const pull = this.items.find((each) => each.number === Number(number) && each.branch);
    if (!pull) throw new Refusal(404, "Not Found");
    if (pull.state === "open") {
      pull.head = this.git("rev-parse", `refs/heads/${pull.branch}`);
      this.git("update-ref", `${this.headRefs}/${pull.number}/head`, pull.head);
    }
    return pull;
  }

  openPulls = () => this.items.filter((each) => each.branch && each.state === "open");
  openIssues = () => this.items.filter((each) => !each.branch && each.state === "open");
  checksOf = (pull) => [...new Map(this.statuses.filter((it) => it.sha === pull.head).map((it) => [it.context, it])).values()];

  /** Forges take comments only on the lines that their diffs show. */
  requireInDiff(pull, { path, oldLine, newLine }) {
    const diff = this.git("diff", "-U3", `${pull.base}...${pull.head}`, "--", path);
    const hunks = [...diff.matchAll(/^@@ -(\d+),?(\d*) \+(\d+),?(\d*) @@/gm)];
    const holds = (line, start, count) => line >= Number(start) && line < Number(start) + Number(count || 1);
    const isShown = hunks.some(([, a, b, c, d]) => (newLine ? holds(newLine, c, d) : holds(oldLine, a, b)));
    if (!isShown) throw new Refusal(422, "Line could not be resolved");
  }

  review(user, pull, { state, body, comments }) {
    for (const comment of comments) this.requireInDiff(pull, comment);
    const review = this.remark(user, body ?? "", { state, comments, commit: pull.head });
    pull.reviews.push(review);
    pull.reviewers = pull.reviewers.filter((name) => name !== user);
    for (const { body, ...place } of comments) {
      pull.threads.push({ id: ++this.lastId, ...place, commit: pull.head, remarks: [this.remark(user, body)] });
    }
    return review;
  }

  merge(number, sha, squashes) {
    // Someone pushes between the client's last look and its merge.
    if (this.movesAtMerge) {
      const { branch, head } = this.pull(number);
      const moved = this.git("commit-tree", `${head}^{tree}`, "-p", head, "-m", "Late");
      this.git("update-ref", `refs/heads/${branch}`, moved);
      this.movesAtMerge = false;
    }
    const pull = this.pull(number);
    if (pull.state !== "open" || pull.draft) throw new Refusal(405, "Method Not Allowed");
    if (sha !== pull.head) throw new Refusal(409, "Head branch was modified");
    const tree = this.git("merge-tree", "--write-tree", pull.base, sha);
    const parents = ["-p", pull.base, ...(squashes ? [] : ["-p", sha])];
    this.git("update-ref", `refs/heads/${pull.base}`, this.git("commit-tree", tree, ...parents, "-m", pull.title));
    pull.state = "merged";
    for (const [, closed] of pull.body.matchAll(/Closes #(\d+)/g)) this.issue(closed).state = "closed";
  }
}
