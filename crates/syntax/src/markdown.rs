//! GitHub-flavoured Markdown as a tree of `Node`s.

use linkify::{LinkFinder, LinkKind};
use model::{Align, Node};
use pulldown_cmark::{Alignment, CodeBlockKind, Event, Options, Parser, Tag, TextMergeStream};

use crate::highlight::highlight_as;
use crate::language::Language;

/// Deeper structure is flattened. A level costs two levels of JSON, and serde_json reads 128.
const MAX_DEPTH: usize = 32;

/// Raw HTML stays text, and only http, https and mailto addresses become links.
pub fn markdown(text: &str) -> Vec<Node> {
    let text = text.strip_prefix('\u{FEFF}').unwrap_or(text);
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let events = TextMergeStream::new(Parser::new_ext(text, options));
    Reader { events, depth: 0, in_link: false }.children()
}

struct Reader<'a> {
    events: TextMergeStream<'a, Parser<'a>>,
    depth: usize,
    in_link: bool,
}

impl Reader<'_> {
    /// Reads to the end of the element that is open.
    fn children(&mut self) -> Vec<Node> {
        let mut nodes = Vec::new();
        while let Some(event) = self.events.next() {
            match event {
                Event::End(_) => break,
                Event::Start(_) if self.depth >= MAX_DEPTH => nodes.push(plain(&self.text())),
                Event::Start(tag) => {
                    self.depth += 1;
                    nodes.extend(self.element(tag));
                    self.depth -= 1;
                }
                Event::Text(text) if self.in_link => nodes.push(plain(&text)),
                Event::Text(text) => nodes.extend(with_bare_links(&text)),
                Event::Code(text) => nodes.push(Node::Code { text: text.into_string() }),
                Event::SoftBreak => nodes.push(plain("\n")),
                Event::HardBreak => nodes.push(Node::Break),
                Event::Rule => nodes.push(Node::Rule),
                Event::TaskListMarker(checked) => nodes.push(Node::Checkbox { checked }),
                Event::Html(text)
                | Event::InlineHtml(text)
                | Event::InlineMath(text)
                | Event::DisplayMath(text)
                | Event::FootnoteReference(text) => nodes.push(plain(&text)),
            }
        }
        nodes
    }

    fn element(&mut self, tag: Tag) -> Vec<Node> {
        vec![match tag {
            Tag::Paragraph => Node::Paragraph { children: self.children() },
            Tag::Heading { level, .. } => {
                Node::Heading { level: level as u8, children: self.children() }
            }
            Tag::BlockQuote(_) => Node::Quote { children: self.children() },
            Tag::Emphasis => Node::Emphasis { children: self.children() },
            Tag::Strong => Node::Strong { children: self.children() },
            Tag::Strikethrough => Node::Struck { children: self.children() },
            Tag::List(start) => Node::List {
                start: start.and_then(|start| start.try_into().ok()),
                items: self.each(Self::children),
            },
            Tag::Table(columns) => Node::Table {
                align: columns.into_iter().map(align).collect(),
                rows: self.each(|row| row.each(Self::children)),
            },
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => code_block(&info, &self.text()),
            Tag::CodeBlock(CodeBlockKind::Indented) => code_block("", &self.text()),
            Tag::HtmlBlock => {
                let text = self.text();
                let lines = text.lines().flat_map(|line| [Node::Break, plain(line)]);
                Node::Paragraph { children: lines.skip(1).collect() }
            }
            Tag::Link { link_type: pulldown_cmark::LinkType::Email, dest_url, .. } => {
                return self.link(&format!("mailto:{dest_url}"));
            }
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                return self.link(&dest_url);
            }
            _ => return self.children(),
        }]
    }

    fn link(&mut self, url: &str) -> Vec<Node> {
        let nested = std::mem::replace(&mut self.in_link, true);
        let mut children = self.children();
        self.in_link = nested;
        if children.is_empty() {
            children.push(plain(url));
        }
        if nested || !is_safe(url) {
            return children;
        }
        vec![Node::Link { url: url.to_owned(), children }]
    }

    /// Reads each item, row or cell of the element that is open.
    fn each<T>(&mut self, mut read: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let mut parts = Vec::new();
        self.depth += 1;
        while let Some(Event::Start(_)) = self.events.next() {
            parts.push(read(self));
        }
        self.depth -= 1;
        parts
    }

    /// Reads the element that is open as bare text, without recursion.
    fn text(&mut self) -> String {
        let mut all = String::new();
        let mut open = 0_usize;
        for event in &mut self.events {
            match event {
                Event::Start(_) => open += 1,
                Event::End(_) if open == 0 => break,
                Event::End(_) => open -= 1,
                Event::Text(text)
                | Event::Code(text)
                | Event::Html(text)
                | Event::InlineHtml(text) => all.push_str(&text),
                _ => all.push('\n'),
            }
        }
        all
    }
}

fn plain(text: &str) -> Node {
    Node::Text { text: text.to_owned() }
}

fn is_safe(url: &str) -> bool {
    url.split_once(':').is_some_and(|(scheme, _)| {
        ["http", "https", "mailto"].iter().any(|safe| scheme.eq_ignore_ascii_case(safe))
    })
}

fn with_bare_links(text: &str) -> Vec<Node> {
    let node = |part: linkify::Span| match part.as_str() {
        url if part.kind().is_some() && is_safe(url) => {
            Node::Link { url: url.to_owned(), children: vec![plain(url)] }
        }
        text => plain(text),
    };
    LinkFinder::new().kinds(&[LinkKind::Url]).spans(text).map(node).collect()
}

fn code_block(info: &str, text: &str) -> Node {
    // Labels such as `rust,ignore` and `js title="a.js"` say more than the language.
    let label = info.split([' ', ',', ':', '{']).next().unwrap_or_default();
    let text = text.strip_suffix('\n').unwrap_or(text);
    Node::CodeBlock {
        language: label.to_owned(),
        text: text.to_owned(),
        spans: Language::named(label).map(|found| highlight_as(found, text)).unwrap_or_default(),
    }
}

fn align(column: Alignment) -> Align {
    match column {
        Alignment::None | Alignment::Left => Align::Left,
        Alignment::Center => Align::Center,
        Alignment::Right => Align::Right,
    }
}
