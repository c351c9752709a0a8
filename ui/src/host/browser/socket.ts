import type { Failure } from "../../base/feedback/failure";
import type { Dial } from "../link/link";
import { text } from "../link/messages";
import { storedToken, takeTokenFromAddress } from "./token";

const PATIENCE = 10_000;

export const dialServer: Dial = async (hear, ended) => {
  takeTokenFromAddress();
  const token = storedToken() ?? "";
  // Anything else cannot be a token, nor go in a header.
  if (!/^\w+$/.test(token)) {
    throw { code: "auth", message: text.notAToken, hint: null } satisfies Failure;
  }
  const address = `${location.origin.replace(/^http/, "ws")}/ws`;
  const socket = new WebSocket(address, ["signalbox", `token.${token}`]);
  const deadline = setTimeout(() => socket.close(), PATIENCE);
  const opened = await new Promise((resolve) => {
    socket.onopen = () => resolve(true);
    socket.onclose = () => resolve(false);
  });
  clearTimeout(deadline);
  if (!opened) throw await whyNot(token);
  socket.onmessage = ({ data }) => hear([String(data)]);
  socket.onclose = ended;
  return { send: (frame) => socket.send(frame), close: () => socket.close() };
};

/** A page is not told why its WebSocket failed. */
async function whyNot(token: string): Promise<Failure> {
  const headers = { Authorization: `Bearer ${token}` };
  const asking = fetch("/api/token", { headers, signal: AbortSignal.timeout(PATIENCE) });
  const refusal: Failure | undefined = await asking
    .then((response) => ([401, 403].includes(response.status) ? response.json() : undefined))
    .catch(() => undefined);
  return refusal ?? { code: "host", message: text.noAnswer, hint: text.noAnswerHint };
}
