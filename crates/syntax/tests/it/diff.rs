use model::{DiffLine, LineChange, Span, TokenClass};
use proptest::prelude::*;
use signalbox_syntax::diff;

use crate::{cut, path, seeded};

fn marked(old: &str, new: &str) -> Vec<Vec<String>> {
    let words = |line: &DiffLine| line.words.iter().map(|w| cut(&line.text, w.0, w.1)).collect();
    diff(&path("a.txt"), old, new)[0].lines.iter().map(words).collect()
}

#[test]
fn only_the_words_that_differ_are_marked() {
    assert_eq!(marked("😀 sum + price;", "😀 sum + price * count;"), [vec![], vec![" * count"]]);
    assert_eq!(marked("价格很高。", "价格很低。"), [["高"], ["低"]]);
}

#[test]
fn a_line_finds_its_counterpart_past_inserted_lines() {
    let marks = marked("let a = f(1);", "// Why\nlet a = f(2);");
    assert_eq!(marks, [vec!["1"], vec![], vec!["2"]]);
}

#[test]
fn unrelated_lines_get_no_marks() {
    assert!(marked("one two three", "four five six").iter().all(Vec::is_empty));
}

#[test]
fn colours_come_from_the_whole_file() {
    let file = |word| format!("/*\n{}let {word}\n*/\n", "filler\n".repeat(10));
    let hunks = diff(&path("a.rs"), &file("a"), &file("b"));
    assert_eq!((hunks[0].old_start, hunks[0].new_start), (9, 9));
    for line in &hunks[0].lines {
        assert_eq!(line.spans, [Span(0, line.text.len() as u32, TokenClass::Comment)]);
    }
}

#[test]
fn line_endings_make_no_hunk() {
    assert_eq!(diff(&path("a.rs"), "a\nb\n", "a\r\nb"), []);
}

#[test]
fn a_long_rewrite_keeps_every_line() {
    let file = |n| (0..10_000).map(|line| format!("call({line}, {n});\n")).collect::<String>();
    let lines = &diff(&path("a.txt"), &file("old"), &file("new"))[0].lines;
    assert_eq!(lines.len(), 20_000);
    assert_eq!(cut(&lines[0].text, lines[0].words[0].0, lines[0].words[0].1), "old");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_hunks_turn_the_old_text_into_the_new(
        old in "([ab\"é]{0,2}\r?\n){0,30}a?",
        new in "([ab\"é]{0,2}\r?\n){0,30}b?",
    ) {
        let hunks = diff(&path("a.json"), &old, &new);
        let mut lines: Vec<&str> = old.lines().collect();
        let mut grown = 0;
        for hunk in &hunks {
            let without = |change| -> Vec<&str> {
                hunk.lines.iter().filter(|l| l.change != change).map(|l| &*l.text).collect()
            };
            let (before, after) = (without(LineChange::Added), without(LineChange::Removed));
            prop_assert_eq!(hunk.old_start as isize + grown, hunk.new_start as isize);
            grown += after.len() as isize - before.len() as isize;
            let at = hunk.new_start as usize - 1;
            prop_assert_eq!(lines.splice(at..at + before.len(), after).collect::<Vec<_>>(), before);
        }
        prop_assert_eq!(lines, new.lines().collect::<Vec<_>>());
    }
}
