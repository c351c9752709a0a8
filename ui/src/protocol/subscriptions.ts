import { type Failure, failureOf } from "./failure";
import type { Event, Notice, Subscribed, Topic, TopicState } from "./generated";

export interface Follower {
  /** Replaces everything known: at first, and again after a reset. */
  start(state: TopicState): void;
  /** Gets the events of every topic, and picks its own. */
  apply(event: Event): void;
  fail(failure: Failure): void;
}

interface Requests {
  subscribe(topic: Topic): Promise<Subscribed>;
  unsubscribe(topic: Topic): Promise<unknown>;
}

interface Following {
  key: string;
  topic: Topic;
  follower: Follower;
  /** Notices are held until the state that they follow has arrived. */
  progress: { held: Notice[] } | { seq: number };
}

/** Gives each follower a topic's state, then exactly the notices that are newer. */
export class Subscriptions {
  private readonly followings = new Set<Following>();
  private readonly queues = new Map<string, Promise<void>>();

  constructor(private readonly requests: Requests) {}

  /** Returns the function that stops following. */
  follow(topic: Topic, follower: Follower): () => void {
    const key = JSON.stringify(topic);
    const following: Following = { key, topic, follower, progress: { held: [] } };
    this.followings.add(following);
    this.subscribe(following);
    return () => {
      this.followings.delete(following);
      this.inOrder(key, async () => {
        if ([...this.followings].some((other) => other.key === key)) return;
        // If this fails, the session is gone and has taken the subscription with it.
        await this.requests.unsubscribe(topic).catch(() => {});
      });
    };
  }

  receive(notice: Notice): void {
    for (const following of [...this.followings]) this.deliver(following, notice);
  }

  /** For a new session, which knows none of the topics and may count from zero. */
  renew(): void {
    for (const following of this.followings) this.subscribe(following);
  }

  private deliver({ progress, follower }: Following, notice: Notice): void {
    if ("held" in progress) progress.held.push(notice);
    else if (notice.seq > progress.seq) follower.apply(notice.event);
  }

  private subscribe(following: Following): void {
    const waiting: { held: Notice[] } = { held: [] };
    following.progress = waiting;
    const wanted = () => this.followings.has(following) && following.progress === waiting;
    this.inOrder(following.key, async () => {
      let subscribed: Subscribed;
      try {
        subscribed = await this.requests.subscribe(following.topic);
      } catch (thrown) {
        if (!wanted()) return;
        following.progress = { seq: Number.POSITIVE_INFINITY };
        following.follower.fail(failureOf(thrown));
        return;
      }
      if (!wanted()) return;
      following.progress = { seq: subscribed.seq };
      following.follower.start(subscribed.state);
      for (const notice of waiting.held) this.deliver(following, notice);
    });
  }

  // The host answers calls concurrently, so an unsubscribe could overtake the next subscribe.
  private inOrder(key: string, request: () => Promise<void>): void {
    const queue = (this.queues.get(key) ?? Promise.resolve()).then(request, request).finally(() => {
      if (this.queues.get(key) === queue) this.queues.delete(key);
    });
    this.queues.set(key, queue);
  }
}
