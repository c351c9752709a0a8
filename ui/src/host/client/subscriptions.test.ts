import { expect, test, vi } from "vitest";
import { Subscriptions } from "./subscriptions";

const topic = { kind: "overview" } as const;
const notice = (seq: number) => ({
  seq,
  event: { kind: "filesChanged", workspace: `${seq}` } as const,
});

/** A host whose answers the test gives by hand, and a record of what followers see. */
function setUp() {
  const asked = [];
  const ask = (method) => () =>
    new Promise((resolve, reject) => asked.push({ method, resolve, reject }));
  const subscriptions = new Subscriptions({
    subscribe: ask("subscribe"),
    unsubscribe: ask("unsubscribe"),
  });
  function follow() {
    const seen = [];
    const stop = subscriptions.follow(topic, {
      start: () => seen.push("state"),
      apply: (event) => seen.push(event.workspace),
      fail: (failure) => seen.push(failure.message),
    });
    return { seen, stop };
  }
  const settled = () => new Promise((resolve) => setImmediate(resolve));
  async function answer(seq = 0) {
    const { method, resolve } = await vi.waitUntil(() => asked.shift());
    resolve({ seq, state: { kind: "files" } });
    await settled();
    return method;
  }
  return { subscriptions, asked, follow, answer, settled };
}

test("notices that outrun the state are held, and only the newer ones applied", async () => {
  const { subscriptions, follow, answer } = setUp();
  const { seen } = follow();
  for (const seq of [4, 5, 6]) subscriptions.receive(notice(seq));
  await answer(5);
  subscriptions.receive(notice(7));
  expect(seen).toEqual(["state", "6", "7"]);
});

test("a late notice that the state already holds is dropped", async () => {
  const { subscriptions, follow, answer } = setUp();
  const { seen } = follow();
  await answer(5);
  subscriptions.receive(notice(5));
  expect(seen).toEqual(["state"]);
});

test("a new session gives the state again and may count from zero", async () => {
  const { subscriptions, follow, answer } = setUp();
  const { seen } = follow();
  await answer(90);
  subscriptions.renew();
  await answer(0);
  subscriptions.receive(notice(1));
  expect(seen).toEqual(["state", "state", "1"]);
});

test("an answer from before a reset is ignored", async () => {
  const { subscriptions, follow, answer } = setUp();
  const { seen } = follow();
  subscriptions.renew();
  await answer(90);
  expect(seen).toEqual([]);
  await answer(0);
  expect(seen).toEqual(["state"]);
});

test("a topic is given up only by its last follower", async () => {
  const { asked, follow, answer, settled } = setUp();
  const [first, second] = [follow(), follow()];
  await answer();
  await answer();
  first.stop();
  await settled();
  expect(asked).toEqual([]);
  second.stop();
  expect(await answer()).toBe("unsubscribe");
});

test("coming back to a topic waits for the unsubscribe before it", async () => {
  const { asked, follow, answer, settled } = setUp();
  const { stop } = follow();
  await answer();
  stop();
  await settled();
  follow();
  await settled();
  expect(asked.map(({ method }) => method)).toEqual(["unsubscribe"]);
  await answer();
  expect(await answer()).toBe("subscribe");
});

test("a refusal reaches the follower, and no notices follow it", async () => {
  const { subscriptions, asked, follow, settled } = setUp();
  const { seen } = follow();
  await settled();
  asked[0].reject({ code: "notFound", message: "No such chat.", hint: null });
  await settled();
  subscriptions.receive(notice(1));
  expect(seen).toEqual(["No such chat."]);
});

test("a follower takes over an expected topic, with all that came before it", async () => {
  const { subscriptions, asked, follow, answer, settled } = setUp();
  subscriptions.expect(topic);
  await answer(5);
  subscriptions.receive(notice(6));
  const { seen, stop } = follow();
  subscriptions.receive(notice(7));
  await settled();
  expect(seen).toEqual(["state", "6", "7"]);
  expect(asked).toEqual([]);
  stop();
  expect(await answer()).toBe("unsubscribe");
});

test("an expected topic that nobody follows is given up", async ({ onTestFinished }) => {
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const { subscriptions, follow, answer } = setUp();
  subscriptions.expect(topic);
  await answer();
  vi.runAllTimers();
  expect(await answer()).toBe("unsubscribe");
  follow();
  expect(await answer()).toBe("subscribe");
});
