use model::TokenClass::{self, *};
use proptest::prelude::*;
use signalbox_syntax::{highlight, highlight_near};

use crate::{cut, path, seeded};

fn class_of(name: &str, text: &str, word: &str) -> Option<TokenClass> {
    let spans = highlight(&path(name), text);
    spans.iter().find(|span| cut(text, span.0, span.1) == word).map(|span| span.2)
}

#[test]
fn every_language_is_coloured() {
    for (name, text, word, class) in [
        ("a.sh", "if true; then ls; fi", "then", Keyword),
        ("a.c", "int main(void) { return 0; }", "main", Function),
        ("a.cs", "class A { void B() {} }", "class", Keyword),
        ("a.hpp", "template <class T> int f() { return 1; }", "return", Keyword),
        ("a.css", "a { color: red }", "color", Property),
        ("a.go", "package a\nfunc f() { x.Run() }", "Run", Function),
        ("a.html", "<p id=\"a\">b</p>", "id", Attribute),
        ("A.java", "class A { int b = 12; }", "12", Number),
        ("a.jsx", "const a = <div />;", "div", Tag),
        ("a.json", "{\"key\": \"value\"}", "\"key\"", Property),
        ("a.py", "def total(): pass", "total", Function),
        ("sub/Gemfile", "gem 'rails'", "'rails'", String),
        ("A.RS", "struct Cart; // note", "// note", Comment),
        ("Cargo.lock", "version = 4\n", "4", Number),
        ("a.ts", "const a: Cart = b.c();", "Cart", Type),
        ("a.tsx", "const a: number = <b />;", "const", Keyword),
        ("a.yml", "key: value\n", "key", Property),
    ] {
        assert_eq!(class_of(name, text, word), Some(class), "{name}");
    }
}

#[test]
fn offsets_count_as_javascript_does() {
    assert_eq!(class_of("a.rs", "// 😀 中文\nfn main() {}", "main"), Some(Function));
}

#[test]
fn code_inside_a_string_is_not_coloured_as_string() {
    assert_eq!(class_of("a.js", "`sum ${total} due`", "`sum "), Some(String));
    assert_eq!(class_of("a.js", "`sum ${total} due`", "total"), None);
}

#[test]
fn a_ruby_variable_is_not_taken_for_a_method() {
    assert_eq!(class_of("a.rb", "total = 1", "total"), None);
}

#[test]
fn unknown_and_huge_files_stay_plain() {
    assert_eq!(highlight(&path("notes.txt"), "fn main() {}"), []);
    assert_eq!(highlight(&path("a.json"), &"[1],".repeat(2 << 20)), []);
}

#[test]
fn an_excerpt_has_the_colours_of_the_whole() {
    let text = "fn total() {\n    let é = \"😀\";\n}\n".repeat(600);
    let whole = highlight(&path("a.rs"), &text);
    for line in [1, 900, 1800] {
        let near = highlight_near(&path("a.rs"), &text, line);
        let before: std::string::String =
            text.split_inclusive('\n').take(line as usize - 1).collect();
        let at = before.encode_utf16().count() as u32;
        assert!(near[0].0 <= at && at < near[near.len() - 1].1 && near.len() < whole.len() / 2);
        assert!(whole.windows(near.len()).any(|part| part == near), "{line}");
    }
    assert_eq!(highlight_near(&path("a.rs"), &text, u32::MAX), []);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn spans_are_ordered_and_inside_the_text(text in "(fn |let |[a\"'/*(){}\\\\ \r\n😀é]){0,40}") {
        let mut end = 0;
        for span in highlight(&path("a.rs"), &text) {
            prop_assert!(end <= span.0 && !cut(&text, span.0, span.1).is_empty());
            end = span.1;
        }
    }
}
