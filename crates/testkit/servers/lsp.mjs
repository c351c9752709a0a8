// A language server that defines every name on line 2 of its file, or misbehaves as its argument says.
import { writeFileSync } from "node:fs";

const manner = process.argv[2];

function send(message) {
  const body = JSON.stringify({ jsonrpc: "2.0", ...message });
  return process.stdout.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
}

function flood() {
  while (send({ method: "window/logMessage", params: { type: 4, message: "x".repeat(100_000) } }));
  process.stdout.once("drain", flood);
}

const range = { start: { line: 1, character: 0 }, end: { line: 1, character: 1 } };
const faults = {
  hangs() {},
  floods: flood,
  crashes() {
    console.error("out of cheese");
    process.exit(1);
  },
  lies: () => process.stdout.write("Content-Length: 999999999999999999\r\n\r\n"),
};

function hear({ id, method, params }) {
  const uri = params?.textDocument?.uri;
  if (method === "initialize") send({ id, result: { capabilities: {} } });
  else if (method === "textDocument/didOpen") {
    const diagnostics = [1, 4].map((severity) => ({ range, severity, message: `${params.textDocument.text.length} long` }));
    send({ method: "textDocument/publishDiagnostics", params: { uri, diagnostics } });
  } else if (id === undefined) return;
  else if (faults[manner]) faults[manner]();
  else if (method === "textDocument/hover") {
    let value = `process ${process.env.SECRET_TOKEN ?? "without the secret"}`;
    try {
      writeFileSync("written.txt", "");
      value = "It could write";
    } catch {}
    send({ id, result: { contents: { kind: "markdown", value } } });
  } else send({ id, result: [{ uri: manner === "leaves" ? "file:///etc/hostname" : uri, range }] });
}

let pending = Buffer.alloc(0);
for await (const chunk of process.stdin) {
  pending = Buffer.concat([pending, chunk]);
  for (let header; (header = /^Content-Length: (\d+)\r\n\r\n/.exec(pending.toString("latin1"))); ) {
    const end = header[0].length + Number(header[1]);
    if (pending.length < end) break;
    hear(JSON.parse(pending.subarray(header[0].length, end)));
    pending = pending.subarray(end);
  }
}
