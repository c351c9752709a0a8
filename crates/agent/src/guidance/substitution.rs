//! A template's placeholders: `$1`, `$@`, `$ARGUMENTS`, `${1:-default}` and `${@:FIRST:COUNT}`.

use regex::{Captures, regex};

/// Fills a template's placeholders. With no placeholder for it, what was typed follows the
/// template, so it is never lost.
pub(super) fn fill(template: &str, typed: &str) -> String {
    let placeholder = regex!(
        r"(?x) \$ (?: (?<whole>ARGUMENTS|@) | (?<nth>[1-9])
            | \{ (?<braced>[0-9]+|ARGUMENTS|@) (?: :- (?<default>[^}]*) )? \}
            | \{ @ : (?<first>[0-9]+) (?: : (?<count>[0-9]+) )? \} )"
    );
    if !placeholder.is_match(template) {
        return format!("{template}\n\n{typed}").trim_end().to_owned();
    }
    let arguments: Vec<&str> = regex!(r#""([^"]*)"|'([^']*)'(?:\s|$)|(\S+)"#)
        .captures_iter(typed)
        .map(|found| found.extract::<1>().1[0])
        .collect();
    let from = |position: &str| {
        let skipped = position.parse().map_or(usize::MAX, |nth: usize| nth.saturating_sub(1));
        arguments.iter().copied().skip(skipped)
    };
    let value = |found: &Captures| {
        let group = |name| found.name(name).map(|it| it.as_str());
        if let Some(first) = group("first") {
            let count = group("count").and_then(|it| it.parse().ok()).unwrap_or(usize::MAX);
            return from(first).take(count).collect::<Vec<_>>().join(" ");
        }
        let given = match group("nth").or(group("braced")) {
            None | Some("ARGUMENTS" | "@") => typed,
            Some(position) => from(position).next().unwrap_or(""),
        };
        group("default").filter(|_| given.is_empty()).unwrap_or(given).to_owned()
    };
    placeholder.replace_all(template, value).into_owned()
}

#[cfg(test)]
mod tests {
    use super::fill;

    #[test]
    fn placeholders_take_what_was_typed_once() {
        for (template, typed, filled) in [
            ("Fix $1 in $2.", r#"total "cart page""#, "Fix total in cart page."),
            ("Do: $ARGUMENTS / $@", "don't  stop", "Do: don't  stop / don't  stop"),
            ("${1:-all} ${2:-fast}", "cart", "cart fast"),
            ("${@:2} | ${@:1:2} | ${@:9}", "a b c", "b c | a b | "),
            ("$1 $2", "$2 x", "$2 x"),
            ("$1|$2", "it's Ann's", "it's|Ann's"),
            ("Review it.", "closely", "Review it.\n\nclosely"),
            ("Keep $HOME and ${99999999999999999999}.", "", "Keep $HOME and ."),
        ] {
            assert_eq!(fill(template, typed), filled);
        }
    }
}
