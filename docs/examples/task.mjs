// Gives an agent a task over the WebSocket, waits for the receipt, and lists the changed files.
//   SIGNALBOX_TOKEN=... node task.mjs http://127.0.0.1:24680 /path/on/the/host "Fix the total"
// It needs Node 22, or Node 20 with --experimental-websocket.
const [url, path, text] = process.argv.slice(2);
const token = process.env.SIGNALBOX_TOKEN;

const socket = new WebSocket(`${url.replace(/^http/, "ws")}/ws`, ["signalbox", `token.${token}`]);
socket.onerror = () => fail({ message: "No connection.", hint: "Check the address and the token." });
socket.onclose = () => fail({ message: "The host has closed the connection." });

const waiting = [];
function call(method, params) {
  socket.send(JSON.stringify({ id: waiting.length, method, params }));
  return new Promise((resolve) => waiting.push(resolve));
}

socket.onmessage = ({ data }) => {
  const { id, result, error, notice } = JSON.parse(data);
  if (error) fail(error);
  else if (!notice) waiting[id](result);
  else if (notice.event.kind === "item") take(notice.event.item);
};

socket.onopen = async () => {
  await call("host.hello", { protocolVersion: 1, directory: path, unattended: true });
  const { chat } = await call("task.start", { text });
  const { state } = await call("subscribe", { topic: { kind: "chat", chat } });
  state.items.forEach(take);
};

function take({ kind, receipt }) {
  if (kind !== "receipt") return;
  console.log([receipt.outcome, ...receipt.files.map((file) => file.path)].join("\n"));
  process.exit(receipt.outcome === "succeeded" ? 0 : 1);
}

function fail({ message, hint }) {
  console.error(message, hint ?? "");
  process.exit(1);
}
