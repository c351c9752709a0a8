// A session over a network, which outlasts its connections. Calls wait while it is down, and those
// that went unanswered are sent again; the host carries each out once.
import { type Failure, failureOf } from "../../base/feedback/failure";
import { type HostInfo, type Methods, type Notice, PROTOCOL_VERSION } from "../generated";
import { text } from "./messages";

export interface Wire {
  send(frame: string): void;
  close(): void;
}

/** Rejects with a `Failure`, whose code is `auth` if trying again cannot help. */
export type Dial = (hear: (frames: string[]) => void, ended: () => void) => Promise<Wire>;

interface FromHost {
  id?: number;
  result?: unknown;
  error?: Failure;
  notice?: Notice;
}

interface Pending {
  method: keyof Methods;
  frame: string;
  /** Doing it twice would not be the same as once. */
  once: boolean;
  sent: boolean;
  resolve(result: unknown): void;
  reject(failure: Failure): void;
}

/** The methods that are safe to send again: they set state, or belong to one connection. */
const REPEATABLE = /^((un)?subscribe|search\..*|view\..*|terminal\.painted|host\.(hello|info))$/;
const QUIET = 10_000;
const TIMEOUT_MS = 8000;
const RETRY = { first: 100, slowest: 5000 };
const RESET: Notice = { seq: 0, event: { kind: "reset" } };

export class Link {
  private readonly sender = crypto.getRandomValues(new Uint32Array(4)).join("-");
  private readonly pending = new Map<number, Pending>();
  private lastId = 0;
  private receive: (notices: Notice[]) => void = () => {};
  private wire?: Wire;
  private opening?: Promise<void>;
  private hostStartedAt?: number;
  /** While it is up, the next check that it still is. While it is down, the next try. */
  private timer?: ReturnType<typeof setTimeout>;
  private timeoutMs = TIMEOUT_MS;
  private retryIn?: number;

  constructor(
    private readonly dial: Dial,
    private readonly onDownChange: (down: boolean) => void,
  ) {}

  /** After a drop, `receive` gets a reset once there is a connection again, or a refusal. */
  connect(receive: (notices: Notice[]) => void): Promise<void> {
    this.receive = receive;
    return this.open();
  }

  send<M extends keyof Methods>(method: M, params: Methods[M]["params"], reads = false) {
    return new Promise<Methods[M]["result"]>((resolve, reject) => {
      const [id, once] = [++this.lastId, !reads && !REPEATABLE.test(method)];
      const frame = JSON.stringify({ id, method, params, sender: once ? this.sender : undefined });
      this.pending.set(id, { method, frame, once, sent: this.wire !== undefined, resolve, reject });
      this.wire?.send(frame);
    });
  }

  /** Whether something that the person did would be lost with the page. */
  isHolding(): boolean {
    return !this.wire && [...this.pending.values()].some(({ once }) => once);
  }

  /** For when the network is back, or the device has woken. */
  check(): void {
    if (this.wire) this.probe();
    else if (this.retryIn !== undefined) void this.retry();
  }

  private async open(): Promise<void> {
    if (this.wire) return;
    this.opening ??= this.greet().finally(() => {
      this.opening = undefined;
    });
    return this.opening;
  }

  private async greet(): Promise<void> {
    const id = ++this.lastId;
    let wire: Wire | undefined;
    let over = false;
    let deadline: ReturnType<typeof setTimeout> | undefined;
    try {
      const { startedAt } = await new Promise<HostInfo>((resolve, reject) => {
        const hello: Pick<Pending, "resolve"> = { resolve };
        const lost = () =>
          reject({ code: "host", message: text.noAnswer, hint: text.noAnswerHint });
        const inUse = () => wire !== undefined && wire === this.wire;
        const hear = (texts: string[]) => {
          const frames = texts.map((frame): FromHost => JSON.parse(frame));
          if (inUse()) this.hear(frames);
          else if (frames[0]?.error) reject(frames[0].error);
          else hello.resolve(frames[0]?.result);
        };
        const ended = () => {
          over = true;
          if (inUse()) this.drop();
          else lost();
        };
        this.dial(hear, ended).then((opened) => {
          wire = opened;
          deadline = setTimeout(lost, TIMEOUT_MS);
          const params = { protocolVersion: PROTOCOL_VERSION };
          opened.send(JSON.stringify({ id, method: "host.hello", params }));
        }, reject);
      });
      // Another host knows nothing of what the last one did.
      if (startedAt !== this.hostStartedAt) {
        const unknown: Failure = {
          code: "host",
          message: text.restarted,
          hint: text.restartedHint,
        };
        this.refuse(({ sent, once }) => sent && once, unknown);
        // It also numbers its questions afresh, so an approval could meet another one.
        this.refuse(({ method }) => method === "chat.answer", unknown);
      }
      this.hostStartedAt = startedAt;
    } catch (thrown) {
      wire?.close();
      throw thrown;
    } finally {
      clearTimeout(deadline);
    }
    this.wire = wire;
    if (over) this.drop();
    else this.resume();
  }

  private resume(): void {
    this.retryIn = undefined;
    this.onDownChange(false);
    this.later(QUIET, () => this.probe());
    for (const call of this.pending.values()) {
      call.sent = true;
      this.wire?.send(call.frame);
    }
  }

  private hear(frames: FromHost[]): void {
    const notices = frames.flatMap(({ notice }) => notice ?? []);
    for (const { id, result, error } of frames) {
      if (id !== undefined) {
        if (error) this.pending.get(id)?.reject(error);
        else this.pending.get(id)?.resolve(result);
        this.pending.delete(id);
      } else if (error && error.code !== "auth") {
        // The host closes over a frame that it cannot take, and would again.
        this.refuse(({ sent }) => sent, error);
      }
    }
    if (this.pending.size === 0) this.timeoutMs = TIMEOUT_MS;
    this.later(QUIET, () => this.probe());
    if (notices.length > 0) this.receive(notices);
  }

  private refuse(which: (call: Pending) => boolean, failure: Failure): void {
    for (const [id, call] of this.pending) {
      if (which(call) && this.pending.delete(id)) call.reject(failure);
    }
  }

  /** A connection that died with the network looks the same as a quiet one. */
  private probe(): void {
    this.wire?.send(JSON.stringify({ id: ++this.lastId, method: "host.info" }));
    this.later(this.timeoutMs, () => {
      // It may only be busy with a large frame, which must get through in the end.
      this.timeoutMs *= 2;
      this.drop();
    });
  }

  private drop(): void {
    const { wire } = this;
    this.wire = undefined;
    wire?.close();
    this.onDownChange(true);
    this.retryIn = RETRY.first;
    this.later(this.retryIn, () => this.retry());
  }

  private async retry(): Promise<void> {
    if (this.opening) return;
    clearTimeout(this.timer);
    try {
      await this.open();
    } catch (thrown) {
      if (failureOf(thrown).code !== "auth") {
        this.retryIn = Math.min(2 * (this.retryIn ?? RETRY.first), RETRY.slowest);
        return this.later(this.retryIn, () => this.retry());
      }
      this.retryIn = undefined;
    }
    this.receive([RESET]);
  }

  private later(millis: number, act: () => unknown): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(act, millis);
  }
}
