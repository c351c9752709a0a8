//! The flags that one added line raises: a secret, an invisible character, a silenced lint.

use std::collections::{BTreeMap, HashMap, HashSet};

use model::{Flag, FlagKind};

use crate::ChangedFile;
use crate::file::Pattern;

static SILENCES: Pattern = Pattern::new(
    r"(?:^\s*#!?\[(allow|expect)\([^)]*\)?\]?|(?:^|\s)(?://|/\*|#|\{/\*|<!--)\s*(eslint-disable\S*|oxlint-disable\S*|biome-ignore\S* \S+|@ts-(?:ignore|nocheck|expect-error)|noqa\b|nosec\b|type: ?ignore|pyright: ?ignore|pylint: ?disable\S*|nolint\S*|NOLINT\w*|rubocop:disable|swiftlint:disable\S*|shellcheck disable\S*|@phpstan-ignore\S*)|^\s*@Suppress(?:Warnings)?\([^)]*\)?|^\s*#pragma warning disable)",
);
/// The same in a project's settings.
static SWITCHES_OFF: Pattern = Pattern::new(
    r#"^\s*([\w-]+\s*=\s*(\{\s*level\s*=\s*)?"allow"|"(strict\w*|noImplicit\w+)":\s*false|"[\w@/-]+":\s*"off")"#,
);
static LINT_SETTINGS: Pattern =
    Pattern::new(r"(^|/)(Cargo\.toml|tsconfig[^/]*\.json|biome\.jsonc?|\.eslintrc[^/]*)$");
static TOKENS: Pattern = Pattern::new(
    r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|\b(?:gh[pousr]_|github_pat_|glpat-|npm_|pypi-|sk-|[sr]k_live_|xox[abpr]-|AIza|hf_)[A-Za-z0-9_-]{20,}|\beyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}",
);
static PRIVATE_KEY: Pattern =
    Pattern::new(r"-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----(\\n\w{20}|\s*$)");
static ASSIGNED: Pattern = Pattern::new(
    r#"(?i)(\w*(?:secret|token|passw(?:or)?d|api_?key|access_?key|private_?key)\w*)["']?\s*[:=]+\s*["']?([A-Za-z0-9+/_=!@%^*-]{16,})(?:["']|\s*$)|(://[^\s/:@]+):([^\s/@]{12,})@"#,
);
/// The most flags of one kind that a file gets.
const MAX_A_FILE: usize = 20;

pub(super) fn flags(files: &[ChangedFile]) -> Vec<Flag> {
    // A line that only moved brings nothing new.
    let mut moved = HashMap::<&str, usize>::new();
    for (_, text) in files.iter().flat_map(ChangedFile::removed) {
        *moved.entry(text.trim()).or_default() += 1;
    }
    let mut all = Vec::new();
    for file in files {
        let is_code = syntax::is_code(&file.path) && !file.is_generated;
        let sets_lints = LINT_SETTINGS.is_in(&file.path.to_string());
        let mut counts = BTreeMap::<FlagKind, usize>::new();
        for (line, text) in file.added() {
            let copies = moved.get_mut(text.trim()).filter(|left| **left > 0);
            let is_new = copies.map(|left| *left -= 1).is_none();
            let found = [
                (FlagKind::InvisibleCharacters, invisible(text)),
                (
                    FlagKind::LikelySecret,
                    secret(text).filter(|_| is_new && !file.path.is_lock_file()),
                ),
                (FlagKind::LintSilenced, (is_new && is_code).then(|| silenced(text)).flatten()),
                (
                    FlagKind::LintSilenced,
                    (is_new && sets_lints && SWITCHES_OFF.is_in(text))
                        .then(|| text.trim().to_owned()),
                ),
            ];
            for (kind, subject) in found.into_iter().filter_map(|(kind, it)| Some((kind, it?))) {
                let count = counts.entry(kind).or_default();
                *count += 1;
                all.extend((*count <= MAX_A_FILE).then(|| file.flag(kind, line, &subject)));
            }
        }
    }
    all
}

fn silenced(text: &str) -> Option<String> {
    let found = SILENCES.captures(text).next()?.get(0)?;
    let is_quoted = text[..found.start()].matches(['"', '`']).count() % 2 == 1;
    (!is_quoted).then(|| found.as_str().trim().trim_start_matches(['/', '*', '{', ' ']).to_owned())
}

/// What kind of secret a line seems to hold. It never gives the secret itself.
fn secret(text: &str) -> Option<String> {
    if PRIVATE_KEY.is_in(text) {
        return Some("PRIVATE KEY".to_owned());
    }
    if let Some(token) = TOKENS.captures(text).find(|it| looks_random(&it[0])) {
        return Some(format!("{:.4}…", &token[0]));
    }
    ASSIGNED.captures(text).find_map(|found| {
        let mut parts = found.iter().skip(1).flatten().map(|it| it.as_str());
        let (name, value) = (parts.next()?, parts.next()?);
        looks_random(value).then(|| name.to_owned())
    })
}

/// Words, counting and repeats make an example.
fn looks_random(value: &str) -> bool {
    let lower = value.to_lowercase();
    let kinds: Vec<_> = value
        .chars()
        .filter(char::is_ascii_alphanumeric)
        .map(|it| (it.is_ascii_digit(), it.is_ascii_uppercase()))
        .collect();
    let turns = kinds.windows(2).filter(|it| it[0] != it[1]).count();
    kinds.iter().any(|it| it.0)
        && turns * 5 >= kinds.len()
        && value.chars().collect::<HashSet<_>>().len() >= 10
        && !["example", "xxxx", "12345", "abcde", "dummy", "fake", "your"]
            .iter()
            .any(|it| lower.contains(it))
}

/// The characters in a line that hide, or that reorder what is around them.
fn invisible(text: &str) -> Option<String> {
    let (mut before, mut found) = (' ', Vec::new());
    for letter in text.chars() {
        let hides = match letter {
            '\t' | '\r' | '\u{c}' | '\u{1b}' => false,
            // Scripts and emoji need these, and code does not.
            '\u{200c}'..='\u{200f}' | '\u{61c}' | '\u{fe00}'..='\u{fe0e}' => before.is_ascii(),
            '\u{e0000}'..='\u{e007f}' => !text.contains('\u{1f3f4}'),
            '\u{ad}'
            | '\u{115f}'
            | '\u{1160}'
            | '\u{180e}'
            | '\u{200b}'
            | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{2069}'
            | '\u{3164}'
            | '\u{feff}'
            | '\u{ffa0}'
            | '\u{e0100}'..='\u{e01ef}' => true,
            _ => letter.is_control(),
        };
        if hides && !found.contains(&letter) {
            found.push(letter);
        }
        before = letter;
    }
    let names: Vec<_> =
        found.iter().take(4).map(|it| format!("U+{:04X}", u32::from(*it))).collect();
    (!names.is_empty()).then(|| names.join(", "))
}
