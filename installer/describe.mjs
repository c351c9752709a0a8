// Usage: node describe.mjs FOLDER
// Makes a folder of installers a release: the install scripts, SHA256SUMS and, where the
// installers are signed, the updater's latest.json.
import { createHash } from "node:crypto";
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

const FORMATS = {
  ".deb": "deb",
  ".rpm": "rpm",
  ".AppImage": "appimage",
  ".app.tar.gz": "app",
  "-setup.exe": "nsis",
};

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const inFolder = (name) => join(process.argv[2], name);
const names = readdirSync(inFolder(".")).sort();
const installers = names.filter((name) => name.startsWith("signalbox-") && !name.endsWith(".sig"));

for (const script of [here("install.sh"), here("install.ps1")]) {
  copyFileSync(script, inFolder(basename(script)));
}

const sum = (name) => createHash("sha256").update(readFileSync(inFolder(name))).digest("hex");
writeFileSync(inFolder("SHA256SUMS"), installers.map((name) => `${sum(name)}  ${name}\n`).join(""));

const address = process.env.SIGNALBOX_UPDATE_URL;
const signed = installers.filter((name) => names.includes(`${name}.sig`));
if (address && signed.length > 0) {
  const platforms = signed.map((name) => {
    const [, system, processor, ending] = name.match(/^signalbox-(\w+)-(\w+)(.*)$/);
    const signature = readFileSync(inFolder(`${name}.sig`), "utf8").trim();
    const platform = [system === "macos" ? "darwin" : system, processor, FORMATS[ending]];
    return [platform.join("-"), { url: new URL(name, address), signature }];
  });
  const [, version] = readFileSync(here("../Cargo.toml"), "utf8").match(/^version = "(.*)"/m);
  const latest = { version, platforms: Object.fromEntries(platforms) };
  writeFileSync(inFolder("latest.json"), `${JSON.stringify(latest, null, 2)}\n`);
}
