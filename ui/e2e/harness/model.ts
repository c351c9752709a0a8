import type { ChildProcess } from "node:child_process";
import { binary, firstLine, type Machine, stop } from "./machine";

/** crates/testkit/SPEC.md lists a step's fields. */
type Step = Record<string, unknown>;

export const says = (text: string): Step => ({ says: text });
export const calls = (name: string, args: object): Step => ({ calls: [{ name, arguments: args }] });

export class ScriptedModel {
  private constructor(
    readonly url: string,
    private readonly server: ChildProcess,
  ) {}

  /** Starts the server and makes it the machine's default model. */
  static async start(machine: Machine) {
    const server = machine.start(binary("scripted-model"));
    const model = new ScriptedModel(await firstLine(server), server);
    machine.data.write({ "config.toml": model.config });
    return model;
  }

  get config() {
    return `default_model = "local/scripted"

[providers.local]
api = "openai-chat"
base_url = "${this.url}"
`;
  }

  /** Each step answers one request; with `prompt`, only of the chat that began with it. */
  async script(steps: Step[], prompt?: string) {
    await this.control("POST", "script", { steps, prompt });
  }

  async requests() {
    return (await this.control("GET", "requests")).json();
  }

  async forgetRequests() {
    await this.control("DELETE", "requests");
  }

  /** Resolves once the step `held` at this gate has been asked for. */
  async reached(gate: string) {
    await this.control("GET", `reached/${gate}`);
  }

  async release(gate: string) {
    await this.control("POST", `release/${gate}`);
  }

  /** From now on, the server is down. */
  stop() {
    return stop(this.server);
  }

  private async control(method: string, route: string, body?: object) {
    const headers = { "content-type": "application/json" };
    const request = { method, headers, body: JSON.stringify(body) };
    const response = await fetch(`${this.url}/control/${route}`, request);
    if (!response.ok) throw new Error(`${route}: ${await response.text()}`);
    return response;
  }
}
