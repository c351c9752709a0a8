use std::ops::Range;

use proptest::prelude::*;
use signalbox_syntax::{follow, quote};

use crate::seeded;

/// Each letter is a line.
fn followed(old: &str, lines: Range<usize>, new: &str, kept: bool) -> (Range<usize>, bool) {
    let [old, new] =
        [old, new].map(|text| text.chars().map(|it| format!("{it}\n")).collect::<String>());
    let found = follow(kept.then_some(&*old), lines.start, &quote(&old, lines), &new);
    (found.lines, found.intact)
}

#[test]
fn lines_are_followed_or_found_to_have_changed() {
    for (old, lines, new, expected) in [
        ("abc", 1..2, "xyabc", (3..4, true)),
        ("abcde", 0..2, "cdeab", (3..5, true)),
        ("abc", 1..2, "xaBc", (2..3, false)),
        ("abc", 1..2, "ac", (1..2, false)),
        ("abc", 0..3, "abxc", (0..4, false)),
        ("abc", 2..3, "", (0..1, false)),
        // Its twin is not it.
        ("abcdb", 1..2, "acdb", (1..2, false)),
    ] {
        assert_eq!(followed(old, lines, new, true), expected, "{old} to {new}");
    }
}

#[test]
fn without_the_old_text_only_a_sure_match_counts() {
    assert_eq!(followed("abc", 1..2, "xyabc", false), (3..4, true));
    assert_eq!(followed("abc", 1..2, "xyabcb", false), (1..2, false));
}

#[test]
fn indenting_changes_nothing() {
    let found = follow(Some("a\nb\n"), 1, &["b".into()], "if x {\n  a\r\n  b\r\n}\n");
    assert_eq!((found.lines, found.intact), (2..3, true));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn intact_means_the_same_lines(old in "[a-e]{3,12}", new in "[a-e]{0,12}", kept: bool) {
        let (lines, intact) = followed(&old, 1..3, &new, kept);
        prop_assert!(!lines.is_empty() && lines.end <= new.len().max(1));
        prop_assert!(!intact || new[lines] == old[1..3]);
    }
}
