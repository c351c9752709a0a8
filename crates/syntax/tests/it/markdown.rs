use model::{Align, Node, Span, TokenClass};
use signalbox_syntax::markdown;

fn text(text: &str) -> Node {
    Node::Text { text: text.into() }
}

fn link(url: &str, label: &str) -> Node {
    Node::Link { url: url.into(), children: vec![text(label)] }
}

fn inline(source: &str) -> Vec<Node> {
    match markdown(source).remove(0) {
        Node::Paragraph { children } => children,
        other => panic!("not a paragraph: {other:?}"),
    }
}

#[test]
fn raw_html_stays_text() {
    assert_eq!(
        inline("<script>\nrun()</script>"),
        [text("<script>"), Node::Break, text("run()</script>")]
    );
    assert_eq!(inline("a <b>"), [text("a "), text("<b>")]);
}

#[test]
fn only_web_and_mail_addresses_become_links() {
    for url in ["javascript:run()", "JAVA&#83;CRIPT:run()", "file:///a", "data:,a", "src/a.rs"] {
        assert_eq!(inline(&format!("[label]({url})")), [text("label")], "{url}");
    }
    assert_eq!(inline("![chart](https://a.test/b.png)"), [link("https://a.test/b.png", "chart")]);
    assert_eq!(inline("<me@a.test>"), [link("mailto:me@a.test", "me@a.test")]);
    assert_eq!(
        inline("See https://a.test/b."),
        [text("See "), link("https://a.test/b", "https://a.test/b"), text(".")]
    );
}

#[test]
fn tables_and_task_lists_are_read() {
    let rows = vec![vec![vec![text("a")]], vec![vec![text("1")]]];
    assert_eq!(markdown("| a |\n|--:|\n| 1 |"), [Node::Table { align: vec![Align::Right], rows }]);
    let items = vec![vec![Node::Checkbox { checked: true }, text("done")]];
    assert_eq!(markdown("3. [x] done"), [Node::List { start: Some(3), items }]);
}

#[test]
fn a_fence_is_coloured_even_before_it_closes() {
    let [Node::CodeBlock { language, text, spans }] = &markdown("```rust,ignore\nfn a() {}\n")[..]
    else {
        panic!("not one code block");
    };
    assert_eq!((&**language, &**text), ("rust", "fn a() {}"));
    assert_eq!(spans[0], Span(0, 2, TokenClass::Keyword));
}

#[test]
fn crlf_changes_nothing() {
    let clean = "# Title\n\na\nb\n\n```js\nlet a;\nlet b;\n```\n\n<p>\nc\n";
    assert_eq!(markdown(&clean.replace('\n', "\r\n")), markdown(clean));
}

#[test]
fn endless_nesting_keeps_its_text_and_survives_json() {
    for (open, close) in [("> ", ""), ("- ", ""), ("**", "**"), ("![", "](https://a.test)")] {
        let nodes = markdown(&format!("{}core{}", open.repeat(5000), close.repeat(5000)));
        let json = serde_json::to_string(&nodes).unwrap();
        assert!(json.contains("core"), "{open}");
        assert_eq!(serde_json::from_str::<Vec<Node>>(&json).unwrap(), nodes);
    }
}

#[test]
fn an_answer_links_to_the_files_that_it_names_and_to_nothing_outside() {
    let text = "![It](out/a.png) See [this](docs/a.md), src/App.jsx:104, `a.ts:40:9` and [that](b.py:3). \
                Not `console.log`, and/or, /etc/a.py:1, [up](../a.md), [root](/a.md) or https://a.example/b.py:1.";
    let nodes = serde_json::json!(signalbox_syntax::answer(text));
    let links = nodes[0]["children"].as_array().unwrap().iter().filter(|it| it["path"].is_string());
    let links: Vec<_> =
        links.map(|it| format!("{} {}", it["path"], it["anchor"]).replace('"', "")).collect();
    assert_eq!(
        links,
        ["out/a.png null", "docs/a.md null", "src/App.jsx L104", "a.ts L40C9", "b.py L3"]
    );
}

#[test]
fn footnotes_and_alerts_are_nodes_of_their_own() {
    let nodes =
        serde_json::json!(signalbox_syntax::markdown("A[^n]\n\n> [!NOTE]\n> B\n\n[^n]: C\n"));
    let found = [
        &nodes[0]["children"][1]["kind"],
        &nodes[1]["alert"],
        &nodes[2]["kind"],
        &nodes[2]["label"],
    ];
    assert_eq!(found, ["footnoteMark", "note", "footnote", "n"]);
}
