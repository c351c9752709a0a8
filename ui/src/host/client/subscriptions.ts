import { type Failure, failureOf } from "../../base/feedback/failure";
import type { Event, Notice, Subscribed, Topic, TopicState } from "../generated";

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

const EXPECTED_FOR_MS = 2000;

/** Gives each follower a topic's state, then exactly the notices that are newer. */
export class Subscriptions {
  private readonly followings = new Set<Following>();
  private readonly queues = new Map<string, Promise<void>>();
  /** Each hands a following over to the follower that it was begun for. */
  private readonly expected = new Map<string, (successor: Follower) => Following>();

  constructor(private readonly requests: Requests) {}

  /** Returns the function that stops following. */
  follow(topic: Topic, follower: Follower): () => void {
    const following =
      this.expected.get(JSON.stringify(topic))?.(follower) ?? this.begin(topic, follower);
    return () => this.end(following);
  }

  /** Asks now, so that the host works while the view that will follow is being drawn. */
  expect(topic: Topic): void {
    const key = JSON.stringify(topic);
    if (this.isFollowed(key)) return;
    const missed: ((follower: Follower) => void)[] = [];
    const following = this.begin(topic, {
      start: (state) => missed.push((successor) => successor.start(state)),
      apply: (event) => missed.push((successor) => successor.apply(event)),
      fail: (failure) => missed.push((successor) => successor.fail(failure)),
    });
    const lapse = setTimeout(() => {
      this.expected.delete(key);
      this.end(following);
    }, EXPECTED_FOR_MS);
    this.expected.set(key, (successor) => {
      this.expected.delete(key);
      clearTimeout(lapse);
      following.follower = successor;
      for (const replay of missed) replay(successor);
      return following;
    });
  }

  receive(notice: Notice): void {
    for (const following of [...this.followings]) this.deliver(following, notice);
  }

  /** For a new session, which knows none of the topics and may count from zero. */
  renew(): void {
    for (const following of this.followings) this.subscribe(following);
  }

  private begin(topic: Topic, follower: Follower): Following {
    const following: Following = {
      key: JSON.stringify(topic),
      topic,
      follower,
      progress: { held: [] },
    };
    this.followings.add(following);
    this.subscribe(following);
    return following;
  }

  private end(following: Following): void {
    this.followings.delete(following);
    this.inOrder(following.key, async () => {
      if (this.isFollowed(following.key)) return;
      // If this fails, the session is gone and has taken the subscription with it.
      await this.requests.unsubscribe(following.topic).catch(() => {});
    });
  }

  private isFollowed(key: string): boolean {
    return [...this.followings].some((following) => following.key === key);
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
