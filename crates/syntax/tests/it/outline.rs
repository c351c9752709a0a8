use model::{Node, Symbol};
use proptest::prelude::*;
use signalbox_syntax::{document, outline};

use crate::{path, seeded};

fn brief(symbols: &[Symbol]) -> String {
    let one = |Symbol { name, detail, kind, line, end_line, children }: &Symbol| {
        let detail = detail.as_ref().map(|it| format!("<{it}>")).unwrap_or_default();
        let inside =
            if children.is_empty() { String::new() } else { format!(" [{}]", brief(children)) };
        format!("{kind:?} {name}{detail} {line}-{end_line}{inside}")
    };
    symbols.iter().map(one).collect::<Vec<_>>().join(", ")
}

const SAMPLES: &[(&str, &str, &str)] = &[
    ("a.sh", "build() {\n  make\n}\n", "Function build 1-3"),
    (
        "a.c",
        "#define MOST 3\ntypedef struct Cart {\n  int n;\n} Cart;\nchar **name(void) {\n}\n",
        "Constant MOST 1-1, Type Cart 2-4, Function name 5-6",
    ),
    (
        "a.cpp",
        "namespace shop {\nclass Cart {\n  int size();\n};\ntemplate <class T>\nT &Cart::at() {}\n}\n",
        "Module shop 1-7 [Type Cart 2-4 [Method size 3-3], Function Cart::at 5-6]",
    ),
    ("a.cs", "class Cart {\n  int Total() { return 1; }\n}\n", "Type Cart 1-3 [Method Total 2-2]"),
    (
        "a.css",
        "@media print {\n  a,\n  b { top: 0 }\n}\n",
        "Rule @media<print> 1-4 [Rule a, b 2-3]",
    ),
    (
        "a.go",
        "package a\ntype Cart struct{}\nfunc (c *Cart) Total() {\n\tvar n = 1\n}\nconst A, B = 1, 2\n",
        "Type Cart 2-2, Method Total<*Cart> 3-5, Constant A 6-6, Constant B 6-6",
    ),
    ("a.html", "<main id=\"shop\">\n<p>a</p>\n</main>\n", "Rule shop<main> 1-3"),
    (
        "A.java",
        "class Cart {\n  @Override\n  int total() { return 1; }\n}\n",
        "Type Cart 1-4 [Method total 2-3]",
    ),
    (
        "a.js",
        "const TAX = 1;\nexport const total = () => {\n  const sum = 0;\n};\ntest(\"adds up\", () => {});\n",
        "Constant TAX 1-1, Function total 2-4, Function adds up<test> 5-5",
    ),
    ("a.json", "{\"a\": {\n  \"b\": 1\n}}\n", "Key a 1-3 [Key b 2-2]"),
    (
        "a.py",
        "TAX = 1\nclass Cart:\n    @property\n    def 总计(self):\n        pass\n",
        "Constant TAX 1-1, Type Cart 2-5 [Method 总计 3-5]",
    ),
    (
        "a.rb",
        "module Shop\n  class Cart\n    def total\n    end\n  end\nend\n",
        "Module Shop 1-6 [Type Cart 2-5 [Method total 3-4]]",
    ),
    (
        "a.rs",
        "#[derive(Debug)]\nstruct Cart;\nimpl Drop for Cart {\n    fn drop(&mut self) {}\n}\nfn main() {}\n",
        "Type Cart 1-2, Implementation Cart<Drop> 3-5 [Method drop 4-4], Function main 6-6",
    ),
    ("a.toml", "[a.b]\nc = 1\n\n[d]\n", "Key a.b 1-2 [Key c 2-2], Key d 4-4"),
    (
        "a.ts",
        "export interface Item {\n  price(): number;\n}\nexport function total(): number {\n}\n",
        "Type Item 1-3 [Method price 2-2], Function total 4-5",
    ),
    ("a.tsx", "class A {\n  b = () => <p />;\n}\n", "Type A 1-3 [Method b 2-2]"),
    ("a.yml", "jobs:\n  test: 1\n", "Key jobs 1-2 [Key test 2-2]"),
    (
        "a.md",
        "---\nid: a\n---\n# The `cart`\n## Tax\n```\n# no\n```\n# Pay\n",
        "Heading The cart 4-8 [Heading Tax 5-8], Heading Pay 9-9",
    ),
    ("a.txt", "fn main() {}\n", ""),
];

#[test]
fn every_language_has_an_outline_however_the_file_was_saved() {
    let mut wrong = Vec::new();
    for (name, text, expected) in SAMPLES {
        for saved in [(*text).to_owned(), text.replace('\n', "\r\n")] {
            let found = brief(&outline(&path(name), &saved));
            if found != *expected {
                wrong.push(format!("{name}: {found}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn an_outline_is_shallow_enough_for_any_json_reader() {
    let text = format!("{}1{}", "{\"a\":".repeat(500), "}".repeat(500));
    let json = serde_json::to_string(&outline(&path("a.json"), &text)).unwrap();
    assert_eq!(serde_json::from_str::<Vec<Symbol>>(&json).unwrap().len(), 1);
}

#[test]
fn a_document_names_files_of_the_workspace_and_nothing_outside_it() {
    let leads_to = |source: &str| {
        let passages = document(&path("docs/a.md"), source);
        let Node::Paragraph { children } = &passages[0].node else { panic!("{passages:?}") };
        match &children[0] {
            Node::FileLink { path, anchor, .. } => format!("{path} {anchor:?}"),
            Node::Picture { path, alt } => format!("{path} as {alt}"),
            Node::Link { url, .. } => format!("browser {url}"),
            _ => "text".to_owned(),
        }
    };
    assert_eq!(leads_to("[a](../src/a%20b.rs#L3)"), "src/a b.rs Some(\"L3\")");
    assert_eq!(leads_to("[a](/README.md)"), "README.md None");
    assert_eq!(leads_to("[a](#keys)"), "docs/a.md Some(\"keys\")");
    assert_eq!(leads_to("![Logo](./logo.png?raw=1)"), "docs/logo.png as Logo");
    assert_eq!(leads_to("![a](https://example.com/a.png)"), "browser https://example.com/a.png");
    for outside in ["../../a", "%2e%2e/%2e%2e/a", "//example.com/a", "file:///a", "javascript:a"] {
        assert_eq!(leads_to(&format!("![a]({outside})")), "text", "{outside}");
    }
}

#[test]
fn a_document_keeps_lines_and_anchors() {
    let passages = document(&path("a.md"), "# Keys & 主题\n\none\ntwo\n\n# Keys & 主题\n");
    let found: Vec<_> =
        passages.iter().map(|it| (it.line, it.end_line, it.anchor.as_deref())).collect();
    assert_eq!(found, [(1, 1, Some("keys--主题")), (3, 4, None), (6, 6, Some("keys--主题-1"))]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_broken_file_has_symbols_only_on_its_own_lines(
        sample in 0..SAMPLES.len(), at in 0..100usize, noise in "[{}\"\n😀 ]{0,3}",
    ) {
        let (name, text, _) = SAMPLES[sample];
        let (head, tail) = text.split_at(text.floor_char_boundary(at));
        let text = format!("{tail}{noise}{head}");
        for symbol in outline(&path(name), &text) {
            prop_assert!(1 <= symbol.line && symbol.line <= symbol.end_line);
            prop_assert!(symbol.end_line as usize <= text.split('\n').count());
        }
    }
}
