use model::{DiffLine, LineChange, Lines, Side, Span, TokenClass};
use proptest::prelude::*;
use signalbox_syntax::{DiffOptions, compare, diff};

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

#[test]
fn a_long_line_shows_the_part_that_changed() {
    let line = |word| format!("{}{word}{}", "é".repeat(1_000_000), "x".repeat(3_000_000));
    let lines = &diff(&path("a.txt"), &line("old"), &line("fresh"))[0].lines;
    assert_eq!(cut(&lines[1].text, lines[1].words[0].0, lines[1].words[0].1), "fresh");
    let (before, after) = lines[1].cut.unwrap();
    assert_eq!(before + lines[1].text.chars().count() as u32 + after, 4_000_005);
    assert_eq!(lines[1].text.chars().count(), 5000);
}

#[test]
fn bytes_that_look_alike_still_differ() {
    let hunks = compare(&path("a.txt"), b"caf\xE9\n", b"caf\xE8\n", &DiffOptions::default()).hunks;
    let lines: Vec<_> = hunks[0].lines.iter().map(|line| (line.change, &*line.text)).collect();
    assert_eq!(lines, [(LineChange::Removed, "caf\u{FFFD}"), (LineChange::Added, "caf\u{FFFD}")]);
}

fn symbols(name: &str, old: &str, new: &str) -> Vec<String> {
    let found = compare(&path(name), old.as_bytes(), new.as_bytes(), &DiffOptions::default());
    found.symbols.iter().map(|it| format!("{:?} {}", it.status, it.name)).collect()
}

#[test]
fn only_the_innermost_symbol_counts_as_changed() {
    let old =
        "class Cart:\n    def add(self):\n        pass\n\n    def total(self):\n        return 0\n";
    let new = old.replace("0", "1").replace("add", "put");
    assert_eq!(symbols("a.py", old, &new), ["Added put", "Changed total", "Removed add"]);
    assert_eq!(symbols("a.py", old, &old.replace("Cart:", "Cart(Base):")), ["Changed Cart"]);
    assert_eq!(symbols("a.py", old, ""), ["Removed Cart", "Removed add", "Removed total"]);
}

#[test]
fn moves_and_namesakes_are_not_taken_for_changes() {
    let (one, two) = ("fn one() {\n    1;\n}\n", "fn two() {\n    2;\n}\n");
    assert_eq!(symbols("a.rs", &[one, two].concat(), &[two, one].concat()), [""; 0]);
    let class = |body: &str| format!("class A {{\n{body}  void f(int a) {{}}\n}}\n");
    assert_eq!(symbols("A.java", &class(""), &class("  void f() {}\n")), ["Added f"]);
}

#[test]
fn a_hunk_names_the_function_that_it_starts_in() {
    let file = |word| format!("fn total() {{\n{}    {word}\n}}\n", "    step();\n".repeat(9));
    assert_eq!(diff(&path("a.rs"), &file("a"), &file("b"))[0].within.as_deref(), Some("total"));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_line_is_shown_under_its_own_number_or_counted_as_left_out(
        old in "([abc]\n){0,40}",
        new in "([abc]\n){0,40}",
        (line, end_line) in (0u32..50, 0u32..50),
        most in 0usize..100,
    ) {
        let reveal = &[Lines { side: Side::New, line, end_line }];
        let with = |max_lines| {
            let options = DiffOptions { reveal, max_lines, ..Default::default() };
            compare(&path("a.txt"), old.as_bytes(), new.as_bytes(), &options)
        };
        let mut changed = Vec::new();
        for compared in [with(None), with(Some(most))] {
            let (mut count, mut shown) = (compared.left_out, Vec::new());
            for hunk in &compared.hunks {
                let sides = [(&old, hunk.old_start, LineChange::Added), (&new, hunk.new_start, LineChange::Removed)];
                for (text, start, absent) in sides {
                    let own = hunk.lines.iter().filter(|it| it.change != absent);
                    for (number, line) in (start..).zip(own) {
                        prop_assert_eq!(text.lines().nth(number as usize - 1), Some(&*line.text));
                        count += u32::from(line.change != LineChange::Same);
                        shown.extend((absent == LineChange::Removed).then_some(number));
                    }
                }
            }
            let mut asked = line.max(1)..=end_line.min(compared.length);
            prop_assert!(!changed.is_empty() || asked.all(|number| shown.contains(&number)));
            changed.push(count);
        }
        prop_assert_eq!(changed[0], changed[1]);
    }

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
