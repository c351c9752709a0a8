import { failureOf } from "../../base/feedback/failure";
import type { Methods } from "../generated";
import { send } from "../transport/transport";
import { Subscriptions } from "./subscriptions";

export type Params<M extends keyof Methods> = Methods[M]["params"];
export type Result<M extends keyof Methods> = Methods[M]["result"];

/** Rejects only with a `Failure`. `reads` promises that the call changes nothing. */
export function call<M extends keyof Methods>(
  method: M,
  params: Params<M>,
  reads?: boolean,
): Promise<Result<M>> {
  return send(method, params, reads).catch((thrown: unknown) => Promise.reject(failureOf(thrown)));
}

export const subscriptions = new Subscriptions({
  subscribe: (topic) => call("subscribe", { topic }),
  unsubscribe: (topic) => call("unsubscribe", { topic }),
});
