//! Which of a server's values are secret, and how they are kept out of what people and models see.

use std::cmp::Reverse;
use std::sync::LazyLock;

use regex::Regex;

pub(crate) const MASK: &str = "••••";
/// The shortest value that is hidden. Hiding a shorter one would shred the text around it.
const MIN_SECRET_LENGTH: usize = 6;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a constant pattern")
}

/// Matches a reference: `${NAME}` or `${NAME:-default}` anywhere, or all of a value as `$NAME`.
pub(crate) static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\$\{(?:env:)?(?<name>[A-Za-z_]\w*)(?::-(?<default>[^}]*))?\}|^\$(?<bare>[A-Z_]\w*)$")
});
static SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)key|token|secret|passw|auth([^o]|oriz|$)|credential|cookie|(^|[_-])(pat|pass|pwd|dsn)$",
    )
});
static CREDENTIALS: LazyLock<Regex> = LazyLock::new(|| pattern(r"://[^/@:\s]*:([^/@\s]+)@"));

/// Whether a value names a variable, and so is safe to show.
pub(crate) fn refers(value: &str) -> bool {
    REFERENCE.is_match(value)
}

pub(crate) fn is_secret(name: &str, value: &str) -> bool {
    SECRET_NAME.is_match(name) || CREDENTIALS.is_match(value)
}

pub(crate) fn without_credentials(text: &str) -> String {
    if refers(text) {
        return text.to_owned();
    }
    CREDENTIALS.replace_all(text, format!("://{MASK}@")).into_owned()
}

/// The values to hide, longest first, so that hiding one never leaves part of another.
#[derive(Default)]
pub(crate) struct Secrets(Vec<Hidden>);

#[derive(PartialEq)]
struct Hidden {
    text: String,
    /// Whether it is hidden in tool results too. Other values are ordinary words there, such as
    /// `production`.
    from_model: bool,
}

impl Secrets {
    pub(crate) fn add(&mut self, value: &str, from_model: bool) {
        let escaped = serde_json::Value::from(value).to_string();
        let token = value.strip_prefix("Bearer ").or(value.strip_prefix("Basic "));
        let password = CREDENTIALS.captures(value).and_then(|found| Some(found.get(1)?.as_str()));
        let forms = value.lines().chain([escaped.trim_matches('"')]).chain(token).chain(password);
        for form in forms.map(str::trim).filter(|form| form.len() >= MIN_SECRET_LENGTH) {
            let hidden = Hidden { text: form.to_owned(), from_model };
            if !self.0.contains(&hidden) {
                self.0.push(hidden);
            }
        }
        self.0.sort_by_key(|hidden| Reverse(hidden.text.len()));
    }

    pub(crate) fn hide_all(&self, text: &str) -> String {
        hide(text, self.0.iter())
    }

    pub(crate) fn hide_from_model(&self, text: &str) -> String {
        hide(text, self.0.iter().filter(|hidden| hidden.from_model))
    }
}

fn hide<'a>(text: &str, secrets: impl Iterator<Item = &'a Hidden>) -> String {
    secrets.fold(text.to_owned(), |text, hidden| text.replace(&hidden.text, MASK))
}
