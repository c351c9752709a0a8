import { afterEach, beforeEach, expect, test, vi } from "vitest";
import type { Failure } from "../../base/feedback/failure";
import { Link } from "./link";

type Frame = { id: number; method: string; sender?: string };

/** The far end: it answers greetings, and other calls only when told to. */
async function connected() {
  const host = {
    startedAt: 1,
    refusal: undefined as Failure | undefined,
    calls: [] as Frame[],
    down: false,
    resets: 0,
    say: (_frame: object) => {},
    cut: () => {},
  };
  const link = new Link(
    async (hear, ended) => {
      if (host.refusal) throw host.refusal;
      host.say = (frame) => hear([JSON.stringify(frame)]);
      host.cut = ended;
      const send = (text: string) => {
        const frame: Frame = JSON.parse(text);
        if (frame.method !== "host.hello") host.calls.push(frame);
        else host.say({ id: frame.id, result: { startedAt: host.startedAt } });
      };
      return { send, close() {} };
    },
    (down) => {
      host.down = down;
    },
  );
  await link.connect(() => host.resets++);
  return { host, link, send: (text: string) => link.send("chat.send", { chat: "c", text }) };
}

const failure = (code: Failure["code"]): Failure => ({ code, message: code, hint: null });
const pass = (millis: number) => vi.advanceTimersByTimeAsync(millis);

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test("an unanswered call goes again as the same call, before one made while it was down", async () => {
  const { host, link, send } = await connected();
  const first = send("one");
  host.refusal = failure("host");
  host.cut();
  void send("two");
  await pass(60_000);
  expect([host.down, host.resets, host.calls.length]).toEqual([true, 0, 1]);
  expect(link.isHolding()).toBe(true);

  host.refusal = undefined;
  await pass(5000);
  const [sent, again, later] = host.calls;
  host.say({ id: again?.id, result: { seq: 7 } });

  expect(again).toEqual({ ...sent, sender: expect.any(String) });
  expect(later).toMatchObject({ params: { text: "two" } });
  expect([await first, host.down, host.resets]).toEqual([{ seq: 7 }, false, 1]);
});

test("a host that has restarted gets no write that its predecessor may have done", async () => {
  const { host, link, send } = await connected();
  const doubtful = send("one").catch((why: Failure) => why.message);
  void link.send("project.list", {}, true);
  host.startedAt = 2;
  host.cut();
  void send("two");
  host.calls = [];
  await pass(100);

  expect(await doubtful).toContain("restarted");
  expect(host.calls).toMatchObject([{ method: "project.list" }, { params: { text: "two" } }]);
});

test("a connection that falls silent is replaced", async () => {
  const { host } = await connected();
  await pass(10_000);
  host.say({ id: host.calls[0]?.id, result: {} });
  await pass(17_000);
  expect(host.resets).toBe(0);

  await pass(1100);
  expect(host.resets).toBe(1);
});

test("a refused token stops the tries, and a frame that was too large is not sent again", async () => {
  const { host, link, send } = await connected();
  const large = send("large").catch((why: Failure) => why.code);
  host.say({ error: failure("tooLarge") });
  host.refusal = failure("auth");
  host.cut();
  await pass(60_000);
  expect([await large, host.resets]).toEqual(["tooLarge", 1]);

  host.refusal = undefined;
  await link.connect(() => {});
  expect(host.calls).toHaveLength(1);
});
