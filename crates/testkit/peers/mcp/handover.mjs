// The conformance suite starts this as its client. It tells the test which server to use, and
// stays until the test has taken Signalbox through the scenario.
import { connect } from "node:net";

const [port, url] = process.argv.slice(2);
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
connect(Number(port), "127.0.0.1")
  .resume()
  .write(`${JSON.stringify({ url, ...context })}\n`);
