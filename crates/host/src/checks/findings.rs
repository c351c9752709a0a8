//! Which of a workspace's ignored or skipped files a failed check seems to have wanted.

use std::collections::HashSet;
use std::path::Path;

use model::{RelPath, Result, Workspace};

use crate::workspace::OpenProject;

const MAX_NAMED: usize = 20;
/// How many of the latest steps are searched for files that the agent wrote.
const MAX_STEPS: usize = 50;
/// How compilers and interpreters say that something is absent.
const ABSENT: &[&str] = &[
    "can't find",
    "can't open",
    "cannot find",
    "cannot load",
    "cannot open",
    "could not find",
    "could not resolve",
    "does not exist",
    "enoent",
    "failed to resolve",
    "missing",
    "no module",
    "no such",
    "not found",
    "unresolved",
];

/// The absent files that the output names, or else those that the agent's file tools wrote. `clean`
/// is where the check ran. It blocks.
pub(super) fn left_behind(
    db: &store::Database,
    open: &OpenProject,
    workspace: &Workspace,
    clean: &Path,
    output: &str,
) -> Result<Vec<RelPath>> {
    let mut absent = open.snapshots.left_out(&open.checkout(workspace)?)?;
    absent.retain(|path| path.under(clean).symlink_metadata().is_err());
    let mut named = named_in(output, &absent);
    if named.is_empty() {
        for step in db.steps(&workspace.id)?.into_iter().rev().take(MAX_STEPS) {
            let Some([before, after]) = &step.ignored else { continue };
            let written = open.snapshots.touched_between(before, after).unwrap_or_default();
            named.extend(
                written
                    .into_iter()
                    .filter(|it| !step.by_commands.contains(it) && absent.contains(it)),
            );
        }
    }
    named.sort();
    named.dedup();
    named.truncate(MAX_NAMED);
    Ok(named)
}

pub(super) fn tells_of_absence(line: &str) -> bool {
    let line = line.to_lowercase();
    ABSENT.iter().any(|words| line.contains(words))
}

fn named_in(output: &str, paths: &[RelPath]) -> Vec<RelPath> {
    let complaints: Vec<&str> = output.lines().filter(|line| tells_of_absence(line)).collect();
    let words = |is_part: fn(char) -> bool| -> HashSet<&str> {
        complaints.iter().flat_map(|line| line.split(move |c: char| !is_part(c))).collect()
    };
    let names = words(|c| c.is_alphanumeric() || "._-".contains(c));
    // An import names a file without its ending.
    let stems = words(|c| c.is_alphanumeric() || "_-".contains(c));
    let name_of = |path: &RelPath| String::from_utf8_lossy(path.file_name()).into_owned();
    let by_name = |path: &&RelPath| {
        let (whole, name) = (path.to_string(), name_of(path));
        names.contains(&*name)
            || whole.contains(['/', '.']) && complaints.iter().any(|line| line.contains(&whole))
    };
    let by_stem = |path: &&RelPath| {
        let (name, folder) = (name_of(path), path.folders().last().map(|it| name_of(&it)));
        match name.split('.').next() {
            Some("index" | "__init__" | "mod") => {
                folder.is_some_and(|folder| stems.contains(&*folder))
            }
            stem => stem.is_some_and(|stem| !stem.is_empty() && stems.contains(stem)),
        }
    };
    let found: Vec<_> = paths.iter().filter(by_name).cloned().collect();
    if found.is_empty() { paths.iter().filter(by_stem).cloned().collect() } else { found }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_named_by_its_path_or_by_an_import_of_it() {
        let paths = [
            "src/lib/util.sh",
            "lib/money.py",
            "gen/api/index.ts",
            ".env",
            "dist/main.js",
            "build",
        ];
        let paths = paths.map(|path| RelPath::parse(path).unwrap());
        for (output, expected) in [
            ("main.sh: 1: .: cannot open src/lib/util.sh: No such file", &["src/lib/util.sh"][..]),
            ("ModuleNotFoundError: No module named 'lib.money'", &["lib/money.py"]),
            ("a.ts(1,9): error TS2307: Cannot find module './gen/api'", &["gen/api/index.ts"]),
            ("Error: ENOENT: no such file or directory, open '.env'", &[".env"]),
            ("main.js: the build failed: 2 is not 3", &[]),
        ] {
            let named: Vec<_> = named_in(output, &paths).iter().map(RelPath::to_string).collect();
            assert_eq!(named, expected, "{output}");
        }
    }
}
