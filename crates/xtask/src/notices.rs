//! Gathers the licences of everything that ships inside the two binaries.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use crate::commands::{cargo, printed, root};

const PREAMBLE: &str = "\
Signalbox contains the following software and data. The source of a crate is at
https://crates.io/crates/NAME, and that of an npm package at https://www.npmjs.com/package/NAME.
";

struct Part {
    name: String,
    licence: String,
    folder: PathBuf,
}

pub(crate) fn text(target: &str) -> Result<String> {
    let catalogue = Part {
        name: "the model catalogue, from @earendil-works/pi-ai".into(),
        licence: "MIT".into(),
        folder: root().join("crates/providers/catalogue"),
    };
    let parts = crates(target)?.into_iter().chain(npm_packages()?).chain([catalogue]);

    let mut text = format!("{PREAMBLE}\n");
    let mut users: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for Part { name, licence, folder } in parts {
        writeln!(text, "{name}: {licence}")?;
        // One level down is where a crate keeps the C library that it builds.
        for notice in notices_in(&folder, 1) {
            users.entry(notice).or_default().insert(name.clone());
        }
    }
    for (notice, users) in users {
        let users = users.into_iter().collect::<Vec<_>>().join("\n");
        writeln!(text, "\n{}\n{users}\n\n{notice}", "=".repeat(80))?;
    }
    Ok(text)
}

fn crates(target: &str) -> Result<Vec<Part>> {
    let tree = "tree -p signalbox -p signalbox-desktop -e normal,no-proc-macro --prefix none";
    let linked = printed(&mut cargo(tree))?;
    let linked: BTreeSet<_> = linked.lines().map(|line| line.trim_end_matches(" (*)")).collect();
    let all =
        printed(&mut cargo(&format!("metadata --format-version 1 --filter-platform {target}")))?;
    let all: Value = serde_json::from_str(&all)?;
    // Our own crates are listed with their paths, so none of them matches.
    let part = |package: &Value| {
        let name = format!("{} v{}", package["name"].as_str()?, package["version"].as_str()?);
        let folder = Path::new(package["manifest_path"].as_str()?).parent()?.to_owned();
        linked.contains(name.as_str()).then(|| Part { name, licence: licence(package), folder })
    };
    Ok(all["packages"].as_array().into_iter().flatten().filter_map(part).collect())
}

fn npm_packages() -> Result<Vec<Part>> {
    let ui = root().join("ui");
    let lock: Value = serde_json::from_slice(&fs::read(ui.join("package-lock.json"))?)?;
    let part = |(path, package): (&String, &Value)| {
        let name =
            format!("{} v{}", path.rsplit_once("node_modules/")?.1, package["version"].as_str()?);
        let folder = ui.join(path);
        let ships = package["dev"] != true && !name.starts_with("@types/") && folder.exists();
        ships.then(|| Part { name, licence: licence(package), folder })
    };
    Ok(lock["packages"].as_object().into_iter().flatten().filter_map(part).collect())
}

fn licence(package: &Value) -> String {
    package["license"].as_str().unwrap_or("see its notice below").to_owned()
}

fn notices_in(folder: &Path, depth: u8) -> Vec<String> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if path.is_dir() && depth > 0 {
            found.extend(notices_in(&path, depth - 1));
        } else if is_notice(&path.file_name().unwrap_or_default().to_string_lossy())
            && let Ok(bytes) = fs::read(&path)
        {
            found.push(String::from_utf8_lossy(&bytes).replace("\r\n", "\n").trim().to_owned());
        }
    }
    found
}

fn is_notice(name: &str) -> bool {
    let name = name.to_lowercase();
    let starts = ["license", "licence", "unlicense", "copying", "copyright", "notice"];
    let is_code = [".rs", ".js", ".mjs", ".ts", ".map"].iter().any(|end| name.ends_with(end));
    starts.iter().any(|start| name.starts_with(start)) && !is_code
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_notice_is_known_by_its_name() {
        let names = ["LICENSE-MIT", "Licence.md", "COPYING", "copyright.mjs", "README.md"];
        assert_eq!(names.map(is_notice), [true, true, true, false, false]);
    }
}
