//! Settings that a project's manifests suggest. Nothing here is run, or saved unasked.

use std::io::Read;
use std::path::Path;

use git::Checkout;
use model::RelPath;
use protocol::Script::{Check, Run, Setup};
use protocol::{Script, Suggestion};

const MAX_MANIFEST_BYTES: u64 = 1 << 20;

/// The suggestions for which a file's presence is enough.
const BY_FILE: &[(&str, Script, &str)] = &[
    ("Cargo.toml", Setup, "cargo fetch"),
    ("Cargo.toml", Check, "cargo test"),
    ("src/main.rs", Run, "cargo run"),
    ("go.mod", Setup, "go mod download"),
    ("go.mod", Check, "go test ./..."),
    ("main.go", Run, "go run ."),
    ("uv.lock", Setup, "uv sync"),
    ("uv.lock", Check, "uv run pytest"),
    ("poetry.lock", Setup, "poetry install"),
    ("poetry.lock", Check, "poetry run pytest"),
    (
        "requirements.txt",
        Setup,
        "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt",
    ),
    ("requirements.txt", Check, ".venv/bin/python -m pytest"),
    ("Gemfile", Setup, "bundle install"),
    ("Rakefile", Check, "bundle exec rake test"),
    ("bin/rails", Run, "bin/rails server -p $SIGNALBOX_PORT"),
    ("composer.json", Setup, "composer install"),
    ("mix.exs", Setup, "mix deps.get"),
    ("mix.exs", Check, "mix test"),
    ("pom.xml", Check, "mvn verify"),
    ("gradlew", Check, "./gradlew check"),
];

/// A lock file, its package manager, and how that installs exactly what is locked.
const NODE: &[(&str, &str, &str)] = &[
    ("pnpm-lock.yaml", "pnpm", "pnpm install --frozen-lockfile"),
    ("yarn.lock", "yarn", "yarn install --frozen-lockfile"),
    ("bun.lock", "bun", "bun install --frozen-lockfile"),
    ("package-lock.json", "npm", "npm ci"),
];

pub(super) fn of(folder: &Checkout) -> Vec<Suggestion> {
    let root = &folder.root;
    let present = BY_FILE.iter().filter(|(file, ..)| root.join(file).is_file());
    let mut all = node(root).unwrap_or_default();
    all.extend(present.map(|(file, script, command)| suggest(*script, command, file)));
    all.extend(make(root));
    all.extend(secrets(folder));
    all
}

/// The first `setup` that the manifests suggest. It blocks.
pub(crate) fn suggested_setup(folder: &Checkout) -> Option<String> {
    of(folder).into_iter().find(|it| it.script == Some(Setup)).map(|it| it.value)
}

fn suggest(script: Script, command: &str, source: &str) -> Suggestion {
    Suggestion { script: Some(script), value: command.to_owned(), source: source.to_owned() }
}

fn read(path: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    let file = std::fs::File::open(path.is_file().then_some(path)?).ok()?;
    file.take(MAX_MANIFEST_BYTES).read_to_end(&mut bytes).ok()?;
    Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

fn node(root: &Path) -> Option<Vec<Suggestion>> {
    const MANIFEST: &str = "package.json";
    let manifest: serde_json::Value = serde_json::from_str(&read(&root.join(MANIFEST))?).ok()?;
    let script = |name: &'static str| Some((name, manifest["scripts"][name].as_str()?));
    let locked = NODE.iter().find(|(lock, ..)| root.join(lock).is_file());
    let (source, tool, install) = locked.copied().unwrap_or((MANIFEST, "npm", "npm install"));
    let mut found = vec![suggest(Setup, install, source)];
    for (name, command) in ["test", "check"].into_iter().filter_map(script) {
        // What `npm init` writes.
        if !command.contains("no test specified") {
            found.push(suggest(Check, &format!("{tool} run {name}"), MANIFEST));
        }
    }
    if let Some((name, command)) = script("dev").or(script("start")) {
        // These take their port from a flag alone.
        let run = if ["vite", "astro", "ng "].iter().any(|it| command.starts_with(it)) {
            let dashes = if tool == "npm" { " --" } else { "" };
            format!("{tool} run {name}{dashes} --port $SIGNALBOX_PORT")
        } else {
            format!("PORT=$SIGNALBOX_PORT {tool} run {name}")
        };
        found.push(suggest(Run, &run, MANIFEST));
    }
    Some(found)
}

fn make(root: &Path) -> Vec<Suggestion> {
    let makefile = read(&root.join("Makefile")).unwrap_or_default();
    let has = |target: &str| makefile.lines().any(|line| line.starts_with(&format!("{target}:")));
    let targets = [(Setup, "setup"), (Check, "test"), (Check, "check"), (Run, "dev"), (Run, "run")];
    let present = targets.into_iter().filter(|(_, target)| has(target));
    present.map(|(script, target)| suggest(script, &format!("make {target}"), "Makefile")).collect()
}

/// The ignored `.env` files, without which few servers start.
fn secrets(folder: &Checkout) -> Vec<Suggestion> {
    let entries = folder.root.read_dir().into_iter().flatten().flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let names = names.filter(|name| name == ".env" || name.starts_with(".env."));
    let mut paths: Vec<RelPath> = names.filter_map(|name| RelPath::parse(&name).ok()).collect();
    paths.sort();
    let ignored = folder.ignored(paths).unwrap_or_default().into_iter();
    ignored
        .map(|path| Suggestion {
            script: None,
            value: path.to_string(),
            source: ".gitignore".into(),
        })
        .collect()
}
