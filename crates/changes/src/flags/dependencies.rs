//! The packages that a manifest names, and did not before.

use std::collections::BTreeSet;

use model::{Flag, FlagKind};
use toml_edit::{DocumentMut, Item, TableLike};

use crate::ChangedFile;
use crate::file::Pattern;

static REQUIREMENT: Pattern =
    Pattern::new(r"(?m)^\s*(?:-e\s+)?([\w+]+://[^\s@#]+|[A-Za-z0-9][\w.-]*)");
static GO: Pattern = Pattern::new(r"(?m)^\s*(?:require\s+)?([\w.-]+\.\w+/\S+)\s+v\S+\s*$");
static GEM: Pattern = Pattern::new(r#"(?m)^\s*gem\s+["']([^"']+)"#);
static MAVEN: Pattern =
    Pattern::new(r"<dependency>\s*(?:<groupId>[^<]*</groupId>\s*)?<artifactId>([^<]+)");
static GRADLE: Pattern =
    Pattern::new(r#"(?m)^\s*\w*(?:[iI]mplementation|[aA]pi|Only)[ (]+["']([^"':]+:[^"':]+)"#);
static SWIFT: Pattern = Pattern::new(r#"\.package\([^)]*?url:\s*"([^"]+)"#);
static NUGET: Pattern = Pattern::new(r#"<PackageReference\s+Include="([^"]+)"#);

pub(super) fn flags(file: &ChangedFile) -> Vec<Flag> {
    let name = match file.path.to_string().rsplit('/').collect::<Vec<_>>()[..] {
        [name, "requirements", ..] if name.ends_with(".txt") => "requirements.txt".into(),
        _ => String::from_utf8_lossy(file.path.file_name()),
    };
    let [old, new] = file.texts.each_ref().map(|text| packages(&name, text).unwrap_or_default());
    let added = if new.is_empty() { Vec::new() } else { file.added() };
    let flag = |package: &String| {
        let naming = added.iter().filter_map(|(line, text)| {
            Some((text.to_lowercase().find(&package.to_lowercase())?, *line))
        });
        file.flag(FlagKind::NewDependency, naming.min().map_or(0, |it| it.1), package)
    };
    new.difference(&old).map(flag).collect()
}

fn packages(name: &str, text: &str) -> Option<BTreeSet<String>> {
    let pattern = match name {
        "package.json" | "composer.json" => return Some(of_json(serde_json::from_str(text).ok()?)),
        "Cargo.toml" | "pyproject.toml" | "Pipfile" => {
            let mut all = BTreeSet::new();
            of_toml(text.parse::<DocumentMut>().ok()?.as_table(), "", &mut all);
            return Some(all);
        }
        "go.mod" => &GO,
        "Gemfile" => &GEM,
        "pom.xml" => &MAVEN,
        "build.gradle" | "build.gradle.kts" => &GRADLE,
        "Package.swift" => &SWIFT,
        _ if name.ends_with(".csproj") => &NUGET,
        _ if name.starts_with("requirements") && name.ends_with(".txt") => &REQUIREMENT,
        _ => return None,
    };
    Some(pattern.captures(text).map(|it| it[1].to_owned()).collect())
}

fn of_json(manifest: serde_json::Map<String, serde_json::Value>) -> BTreeSet<String> {
    let lists = manifest
        .iter()
        .filter(|(key, _)| key.ends_with("ependencies") || key.starts_with("require"));
    let packages = lists.filter_map(|(_, list)| list.as_object()).flatten();
    let is_own =
        |version: &str| ["workspace:", "file:", "link:"].iter().any(|it| version.starts_with(it));
    packages
        .filter(|(_, it)| !it.as_str().is_some_and(is_own))
        .map(|(name, version)| {
            let alias = version.as_str().and_then(|it| it.strip_prefix("npm:"));
            let real = alias
                .map(|it| it.rsplit_once('@').filter(|it| !it.0.is_empty()).map_or(it, |it| it.0));
            real.unwrap_or(name).to_owned()
        })
        .collect()
}

fn of_toml(table: &dyn TableLike, name: &str, all: &mut BTreeSet<String>) {
    let is_list = |key: &str| {
        key.ends_with("dependencies")
            || matches!(key, "dependency-groups" | "packages" | "dev-packages")
    };
    for (key, item) in table.iter() {
        if let Some(list) = item.as_array().filter(|_| is_list(name) || key == "dependencies") {
            let names = list
                .iter()
                .filter_map(|it| Some(REQUIREMENT.captures(it.as_str()?).next()?[1].to_owned()));
            all.extend(names);
        } else if is_list(name) {
            // The project's own, or one that its workspace has declared.
            let is_own =
                ["path", "workspace"].iter().any(|it| item.get(it).is_some()) || key == "python";
            all.extend(
                (!is_own)
                    .then(|| item.get("package").and_then(Item::as_str).unwrap_or(key).to_owned()),
            );
        } else if let Some(inner) = item.as_table_like() {
            of_toml(inner, key, all);
        }
    }
}
