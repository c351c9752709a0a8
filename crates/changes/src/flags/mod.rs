//! The flags of a change. Each has a reason that can be read off the code, and none is a score.

mod dependencies;
mod lines;
mod tests;

use model::{Flag, FlagKind, RelPath, Side};
use syntax::Part;

use crate::ChangedFile;
use crate::file::Pattern;

static CI: Pattern = Pattern::new(
    r"^(\.github/(workflows|actions)/|\.(gitea|forgejo)/workflows/|\.gitlab-ci\.ya?ml$|\.gitlab/ci/|\.circleci/|\.buildkite/|\.ci/|\.woodpecker|\.travis\.yml$|azure-pipelines[^/]*\.ya?ml$|bitbucket-pipelines\.yml$)|(^|/)(Jenkinsfile|CODEOWNERS)$",
);
static HOOKS: Pattern = Pattern::new(
    r"^(\.husky/|\.githooks/|\.pre-commit-config\.ya?ml$|\.?lefthook[^/]*\.(ya?ml|toml)$|\.signalbox/(project\.toml|hooks\.json|mcp\.json)$|\.claude/(settings[^/]*\.json$|hooks/)|\.cursor/(hooks|mcp)\.json$|\.mcp\.json$|\.envrc$|\.worktreeinclude$)",
);
static INSTRUCTIONS: Pattern = Pattern::new(
    r"(^|/)(AGENTS|CLAUDE|GEMINI)(\.\w+)?\.md$|^(\.cursorrules$|\.cursor/rules/|\.github/(copilot-instructions\.md$|instructions/)|\.(signalbox|claude|agents)/(skills|agents|commands|prompts|roles)/)",
);
static EXPORTED: Pattern = Pattern::new(r"\bexport\s*(\{[^}]*|default\s+\w+)");

/// In the order of their kinds, the gravest first.
pub fn flags(files: &[ChangedFile]) -> Vec<Flag> {
    let mut all = tests::flags(files);
    all.extend(lines::flags(files));
    for file in files {
        let paths: Vec<_> =
            file.old_path.iter().chain([&file.path]).map(RelPath::to_string).collect();
        let places = [
            (&CI, FlagKind::CiChanged),
            (&HOOKS, FlagKind::HooksChanged),
            (&INSTRUCTIONS, FlagKind::InstructionsChanged),
        ];
        let kinds = places.into_iter().filter(|(place, _)| paths.iter().any(|it| place.is_in(it)));
        all.extend(kinds.map(|(_, kind)| file.flag_change(kind)));
        if file.is_link && leads_out(&file.path, &file.texts[1]) {
            all.push(file.flag(FlagKind::LinkLeadsOut, 1, &file.texts[1]));
        }
        all.extend(dependencies::flags(file));
        all.extend(signatures(file));
    }
    all.sort_by(|a, b| (a.kind, &a.path, a.line).cmp(&(b.kind, &b.path, b.line)));
    all
}

impl ChangedFile {
    fn flag(&self, kind: FlagKind, line: u32, subject: &str) -> Flag {
        let subject = subject.chars().take(200).collect();
        Flag { kind, path: self.path.clone(), line, side: Side::New, subject }
    }

    /// A flag at its first changed line.
    fn flag_change(&self, kind: FlagKind) -> Flag {
        match self.runs.0.first() {
            Some(run) if run.new.is_empty() => {
                Flag { side: Side::Old, ..self.flag(kind, run.old.start as u32 + 1, "") }
            }
            first => self.flag(kind, first.map_or(0, |run| run.new.start as u32 + 1), ""),
        }
    }
}

/// Whether a link's target, as it is written, is outside the workspace or in its `.git`.
fn leads_out(link: &RelPath, target: &str) -> bool {
    let mut depth = link.as_bytes().iter().filter(|it| **it == b'/').count();
    // Past a name, which may be a link itself, there is no telling where `..` goes.
    let mut is_past_a_name = false;
    target.starts_with(['/', '\\', '~'])
        || target.chars().nth(1) == Some(':')
        || target.split(['/', '\\']).any(|part| match part {
            "" | "." => false,
            ".." => is_past_a_name || depth.checked_sub(1).map(|less| depth = less).is_none(),
            name => {
                is_past_a_name = true;
                name.eq_ignore_ascii_case(".git")
            }
        })
}

/// The functions that other files can call, and that take or give something else than they did.
fn signatures(file: &ChangedFile) -> Vec<Flag> {
    if file.is_tests() {
        return Vec::new();
    }
    let [old, new] = file.parts();
    let lines: Vec<_> = file.texts[0].lines().collect();
    let has_twin = |part: &Part, others: &[Part]| {
        others.iter().any(|it| it.name == part.name && it.signature == part.signature)
    };
    let changed = new.iter().filter(|part| part.signature.is_some() && !has_twin(part, old));
    let changed = changed.filter(|part| {
        let mut earlier = old.iter().filter(|it| it.name == part.name && it.signature.is_some());
        earlier.any(|it| !has_twin(it, new) && is_public(file, it, old, &lines))
    });
    changed.map(|it| file.flag(FlagKind::SignatureChanged, it.lines[0], &it.name)).collect()
}

fn is_public(file: &ChangedFile, part: &Part, all: &[Part], lines: &[&str]) -> bool {
    // The words before a symbol's name.
    let head = |part: &Part| {
        let name = part.name.rsplit('.').next().unwrap_or_default();
        let mut own = lines.iter().take(part.lines[1] as usize).skip(part.lines[0] as usize - 1);
        own.find_map(|line| Some(line.split_once(name)?.0)).unwrap_or_default()
    };
    let holds = |it: &&Part| it.lines[0] <= part.lines[0] && part.lines[1] <= it.lines[1];
    let mut around = all.iter().filter(holds);
    let outermost = around.clone().next().unwrap_or(part);
    let name = part.name.rsplit('.').next().unwrap_or_default();
    let is_nested = around.any(|it| it.signature.is_some() && it.name != part.name);
    !is_nested
        && match syntax::names::family(&file.path) {
            Some("rs") => {
                head(part).contains("pub ") || head(outermost).trim_start().starts_with("pub trait")
            }
            Some("go") => name.starts_with(char::is_uppercase),
            Some("py") => !name.starts_with('_') || name == "__init__",
            Some("js")
                if file.texts[0].contains("export ") && !head(outermost).contains("export") =>
            {
                let outer = outermost.name.as_str();
                EXPORTED
                    .captures(&file.texts[0])
                    .any(|it| syntax::names::words(&it[0]).any(|it| it == outer))
            }
            _ => !name.starts_with('#') && !head(part).contains("private"),
        }
}
