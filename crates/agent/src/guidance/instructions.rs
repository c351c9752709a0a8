//! AGENTS.md and CLAUDE.md. They need no trust: they say no more than any file the agent reads.

use std::path::{Path, PathBuf};

use model::{FileProblem, PromptPart};

use super::{Places, shown_path};
use crate::prose;

const MAX_BYTES: u64 = 64 << 10;
const AT_HOME: [&str; 3] = [".pi/agent/AGENTS.md", ".codex/AGENTS.md", ".claude/CLAUDE.md"];

/// Finds the instruction files: the person's own, then the repository's.
pub(super) fn find(places: &Places, problems: &mut Vec<FileProblem>) -> Vec<PromptPart> {
    let at_home = places.home.into_iter().flat_map(|home| AT_HOME.map(|file| home.join(file)));
    let own = [places.data.join("AGENTS.md")].into_iter().chain(at_home).find(|it| it.is_file());
    let in_repository = |name: &str| {
        places.checkouts.iter().find_map(|root| Some((named(root, name)?, Some(root.as_path()))))
    };
    let files = match in_repository("AGENTS.override.md") {
        Some(only) => vec![only],
        None => ["AGENTS.md", "CLAUDE.md"].into_iter().filter_map(in_repository).collect(),
    };

    let (mut parts, mut said) = (Vec::new(), Vec::new());
    for (file, checkout) in own.map(|file| (file, None)).into_iter().chain(files) {
        let source = shown_path(&file, checkout);
        let mut report = |line, message| {
            problems.push(FileProblem { path: source.clone(), line, message });
        };
        if checkout.is_some_and(|root| !is_within(root, &file)) {
            report(1, "It links out of the repository, so it is not sent. Copy it in.".into());
            continue;
        }
        let (text, cut) = prose::read(&file, MAX_BYTES).unwrap_or_else(|cause| {
            report(1, format!("It cannot be read: {cause}."));
            Default::default()
        });
        if cut {
            let fix = "Only its first 64 KiB are in the prompt. Move the rest to skills.";
            report(text.lines().count() as u32, fix.into());
        }
        // CLAUDE.md is often a copy of AGENTS.md, or only imports it.
        let text = text.trim().trim_start_matches("@AGENTS.md").trim_start().to_owned();
        if !text.is_empty() && !said.contains(&text) {
            let rest = if cut { "\n[Cut here. Read the file for the rest.]" } else { "" };
            let headed = format!("# Instructions from {source}\n{text}{rest}");
            parts.push(PromptPart { source, text: headed });
            said.push(text);
        }
    }
    parts
}

fn named(folder: &Path, name: &str) -> Option<PathBuf> {
    let spellings = [name.to_owned(), name.replace(".md", ".MD"), name.to_lowercase()];
    spellings.into_iter().map(|name| folder.join(name)).find(|file| file.is_file())
}

fn is_within(root: &Path, file: &Path) -> bool {
    matches!((root.canonicalize(), file.canonicalize()), (Ok(root), Ok(file)) if file.starts_with(&root))
}
