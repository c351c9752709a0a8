import { calls, Key, says, test } from "./harness";
import { shows, startTask } from "./steps";

test("a job shows its output, takes input, wakes the agent and can be stopped", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", {
    "serve.sh": "echo 'Listening on http://localhost:5173'; cat",
    "migrate.sh":
      "echo '2 migrations are pending. Apply them? [y/N]'; read a; echo \"Got $a.\"; exit 3",
  });
  await model.script([
    calls("shell", { command: "sh serve.sh" }),
    calls("shell", { command: "sh migrate.sh" }),
    says("The server is up, and the migration waits for you."),
    says("The migration failed."),
  ]);
  await app.start({ path: shop.path, env: { SIGNALBOX_FOREGROUND_MS: "0" } });
  await startTask(app, "Start the shop");
  await app.label("Receipt").appears();

  await app.role("button", "2 jobs running").click();
  const output = app.role("log", "Output");
  await shows(output, "Apply them?");
  await app.screenshot("jobs");
  await app.label("Input").type("y", Key.ENTER);

  await shows(output, "Got y.");
  const list = app.role("navigation", "Jobs");
  await shows(list, /migrate.sh\s+Exit 3/);
  await shows(app.role("log", "Transcript"), /exited with code 3[\s\S]*The migration failed/);

  await list.text("sh serve.sh").click();
  await app.role("button", "Stop job").click();
  await shows(list, /serve.sh\s+Stopped/);
  await shows(output, "Listening on");
  await app.role("button", /running$/).disappears();
});
