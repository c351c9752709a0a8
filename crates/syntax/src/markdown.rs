//! GitHub-flavoured Markdown as a tree of `Node`s.

use std::collections::HashMap;
use std::ops::Range;

use linkify::{LinkFinder, LinkKind};
use model::{Alert, Align, Frontmatter, Node, Passage, RelPath, Symbol, SymbolKind};
use percent_encoding::percent_decode_str;
use pulldown_cmark::{
    Alignment, BlockQuoteKind, CodeBlockKind, Event, Options, Parser, Tag, TextMergeWithOffset,
};

use crate::highlight::highlight_as;
use crate::language::Language;
use crate::outline::{Found, tidy};
use crate::paths;

/// The depth past which structure is flattened. A level costs two levels of JSON, and serde_json
/// reads 128.
const MAX_DEPTH: usize = 32;

/// Parses Markdown into a tree. Raw HTML stays text, and only http, https and mailto addresses
/// become links.
pub fn markdown(text: &str) -> Vec<Node> {
    Reader::new(text, None).children()
}

/// An agent's Markdown. Its relative addresses, and paths such as `src/a.ts:12`, name the files of
/// its workspace.
pub fn answer(text: &str) -> Vec<Node> {
    let root = RelPath::default();
    Reader { file: Some(&root), is_answer: true, ..Reader::new(text, None) }.children()
}

/// A file's Markdown. It may have front matter, and its relative addresses name other files.
pub fn document(path: &RelPath, text: &str) -> Vec<Passage> {
    let mut reader = Reader::new(text, Some(path));
    let lines = Lines::of(reader.source);
    let (mut blocks, mut anchors) = (Vec::new(), HashMap::new());
    while let Some((event, bytes)) = reader.events.next() {
        let (line, end_line) = lines.around(&bytes);
        for node in reader.nodes(event) {
            let anchor = match &node {
                Node::Heading { children, .. } => Some(anchor(&words(children), &mut anchors)),
                _ => None,
            };
            blocks.push(Passage { line, end_line, anchor, node });
        }
    }
    blocks
}

/// A spec's body, with its `[[id]]` links.
pub fn spec_markdown(path: &RelPath, body: &str) -> Vec<Node> {
    Reader::with(Options::ENABLE_WIKILINKS, body, Some(path)).children()
}

/// The file of the workspace that a relative address in `file` names, and the anchor in it.
pub fn file_link(file: &RelPath, url: &str) -> Option<(RelPath, Option<String>)> {
    let (address, anchor) = url.split_once('#').map_or((url, None), |(a, b)| (a, Some(b)));
    let anchor = anchor.map(|it| percent_decode_str(it).decode_utf8_lossy().into_owned());
    let address = address.split('?').next()?;
    if address.starts_with("//") || address.split('/').next()?.contains(':') {
        return None;
    }
    if address.is_empty() {
        return Some((file.clone(), Some(anchor?)));
    }
    let slash = |byte: &u8| *byte == b'/';
    let mut parts: Vec<&[u8]> = file.as_bytes().split(slash).collect();
    parts.truncate(if address.starts_with('/') { 0 } else { parts.len() - 1 });
    let address: Vec<u8> = percent_decode_str(address).collect();
    for part in address.split(slash) {
        match part {
            b"" | b"." => {}
            b".." => parts.truncate(parts.len().checked_sub(1)?),
            name => parts.push(name),
        }
    }
    Some((RelPath::from_bytes(&parts.join(&b'/')).ok()?, anchor))
}

pub(crate) fn is_markdown(path: &RelPath) -> bool {
    let path = path.as_bytes().to_ascii_lowercase();
    path.ends_with(b".md") || path.ends_with(b".markdown")
}

/// Each heading with its section, which lasts until a heading of its level or above.
pub(crate) fn headings(text: &str) -> Vec<Found> {
    let path = RelPath::default();
    let mut reader = Reader::new(text, Some(&path));
    let mut all = Vec::new();
    while let Some((event, bytes)) = reader.events.next() {
        if let Event::Start(Tag::Heading { level, .. }) = event {
            all.push((level as usize, bytes.start, tidy(&reader.text())));
        }
    }
    let (lines, mut ends) = (Lines::of(reader.source), [reader.source.len(); 7]);
    let section = |(level, start, name): (usize, usize, String)| {
        let bytes = start..ends[level];
        ends[level..].fill(start);
        let (line, end_line) = lines.around(&bytes);
        let (kind, children) = (SymbolKind::Heading, Vec::new());
        Found { bytes, symbol: Symbol { name, detail: None, kind, line, end_line, children } }
    };
    all.into_iter().rev().map(section).filter(|found| !found.symbol.name.is_empty()).collect()
}

/// Where each line ends.
struct Lines(Vec<usize>);

impl Lines {
    fn of(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(at, _)| at).collect())
    }

    fn around(&self, bytes: &Range<usize>) -> (u32, u32) {
        let line = |byte| self.0.partition_point(|end| *end < byte) as u32 + 1;
        (line(bytes.start), line(bytes.end.saturating_sub(1).max(bytes.start)))
    }
}

struct Reader<'a> {
    source: &'a str,
    events: Box<dyn Iterator<Item = (Event<'a>, Range<usize>)> + 'a>,
    /// The file that the text is from.
    file: Option<&'a RelPath>,
    depth: usize,
    in_link: bool,
    is_answer: bool,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, file: Option<&'a RelPath>) -> Self {
        Self::with(Options::empty(), text, file)
    }

    fn with(mut options: Options, source: &'a str, file: Option<&'a RelPath>) -> Self {
        options |= Options::ENABLE_TABLES
            | Options::ENABLE_STRIKETHROUGH
            | Options::ENABLE_TASKLISTS
            | Options::ENABLE_FOOTNOTES
            | Options::ENABLE_GFM;
        let (mut opening, mut start) = (Vec::new(), 0);
        if let Some(Frontmatter { yaml, body: Some(body) }) =
            file.and_then(|_| Frontmatter::find(source))
        {
            let block = Tag::CodeBlock(CodeBlockKind::Fenced("yaml".into()));
            let (end, text) = (Event::End(block.to_end()), Event::Text(source[yaml].into()));
            opening.extend([Event::Start(block), text, end].map(|event| (event, 0..body)));
            start = body;
        }
        let rest = Parser::new_ext(&source[start..], options).into_offset_iter();
        let rest = rest.map(move |(event, at)| (event, start + at.start..start + at.end));
        let events = Box::new(TextMergeWithOffset::new(opening.into_iter().chain(rest)));
        Self { source, events, file, depth: 0, in_link: false, is_answer: false }
    }

    /// Reads to the end of the element that is open.
    fn children(&mut self) -> Vec<Node> {
        let mut nodes = Vec::new();
        while let Some((event, _)) = self.events.next().filter(|it| !matches!(it.0, Event::End(_)))
        {
            nodes.extend(self.nodes(event));
        }
        nodes
    }

    /// Reads whatever `event` begins.
    fn nodes(&mut self, event: Event) -> Vec<Node> {
        vec![match event {
            Event::End(_) => return Vec::new(),
            Event::Start(_) if self.depth >= MAX_DEPTH => plain(&self.text()),
            Event::Start(tag) => {
                self.depth += 1;
                let nodes = self.element(tag);
                self.depth -= 1;
                return nodes;
            }
            Event::Text(text) if !self.in_link => {
                let nodes = with_bare_links(&text).into_iter();
                return nodes
                    .flat_map(|it| if self.is_answer { paths::linked(it) } else { vec![it] })
                    .collect();
            }
            Event::Code(text) if self.is_answer && !self.in_link => {
                return paths::linked(Node::Code { text: text.into_string() });
            }
            Event::Code(text) => Node::Code { text: text.into_string() },
            Event::SoftBreak => plain("\n"),
            Event::HardBreak => Node::Break,
            Event::Rule => Node::Rule,
            Event::TaskListMarker(checked) => Node::Checkbox { checked },
            Event::Text(text)
            | Event::Html(text)
            | Event::InlineHtml(text)
            | Event::InlineMath(text)
            | Event::DisplayMath(text) => plain(&text),
            Event::FootnoteReference(label) => Node::FootnoteMark { label: label.into_string() },
        }]
    }

    fn element(&mut self, tag: Tag) -> Vec<Node> {
        vec![match tag {
            Tag::Paragraph => Node::Paragraph { children: self.children() },
            Tag::Heading { level, .. } => {
                Node::Heading { level: level as u8, children: self.children() }
            }
            Tag::BlockQuote(kind) => {
                Node::Quote { children: self.children(), alert: kind.map(alert) }
            }
            Tag::FootnoteDefinition(label) => {
                Node::Footnote { label: label.into_string(), children: self.children() }
            }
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
            Tag::Link {
                link_type: pulldown_cmark::LinkType::WikiLink { .. }, dest_url, ..
            } => {
                let id = model::mentioned_id(&dest_url).unwrap_or_default().to_owned();
                Node::SpecLink { id, children: vec![plain(&self.text())] }
            }
            Tag::Image { dest_url, .. } if let Some((path, _)) = self.file_at(&dest_url) => {
                Node::Picture { path, alt: self.text() }
            }
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                return self.link(&dest_url);
            }
            _ => return self.children(),
        }]
    }

    fn file_at(&self, url: &str) -> Option<(RelPath, Option<String>)> {
        if !self.is_answer {
            return file_link(self.file?, url);
        }
        // An agent's `/` is the machine's root, and a lone `#` is in no file.
        let own = || file_link(self.file?, url).filter(|_| !url.starts_with(['/', '#']));
        paths::place(url).or_else(own)
    }

    fn link(&mut self, url: &str) -> Vec<Node> {
        let nested = std::mem::replace(&mut self.in_link, true);
        let mut children = self.children();
        self.in_link = nested;
        if children.is_empty() {
            children.push(plain(url));
        }
        match self.file_at(url) {
            _ if nested => children,
            Some((path, anchor)) => vec![Node::FileLink { path, anchor, children }],
            None if is_safe(url) => vec![Node::Link { url: url.to_owned(), children }],
            None => children,
        }
    }

    /// Reads each item, row or cell of the element that is open.
    fn each<T>(&mut self, mut read: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let mut parts = Vec::new();
        self.depth += 1;
        while let Some((Event::Start(_), _)) = self.events.next() {
            parts.push(read(self));
        }
        self.depth -= 1;
        parts
    }

    /// Reads the element that is open as bare text, without recursion.
    fn text(&mut self) -> String {
        let mut all = String::new();
        let mut open = 0_usize;
        for (event, _) in &mut self.events {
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

pub(crate) fn plain(text: &str) -> Node {
    Node::Text { text: text.to_owned() }
}

fn words(nodes: &[Node]) -> String {
    let of = |node: &Node| match node {
        Node::Text { text } | Node::Code { text } => text.clone(),
        Node::Emphasis { children }
        | Node::Strong { children }
        | Node::Struck { children }
        | Node::Link { children, .. }
        | Node::FileLink { children, .. } => words(children),
        _ => String::new(),
    };
    nodes.iter().map(of).collect()
}

/// A heading's anchor as GitHub makes it, since links are written for GitHub.
fn anchor(heading: &str, taken: &mut HashMap<String, usize>) -> String {
    let mut name = heading.trim().to_lowercase().replace(' ', "-");
    name.retain(|letter| letter.is_alphanumeric() || "-_".contains(letter));
    match *taken.entry(name.clone()).and_modify(|uses| *uses += 1).or_default() {
        0 => name,
        uses => format!("{name}-{uses}"),
    }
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

pub(crate) fn code_block(info: &str, text: &str) -> Node {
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

fn alert(kind: BlockQuoteKind) -> Alert {
    match kind {
        BlockQuoteKind::Note => Alert::Note,
        BlockQuoteKind::Tip => Alert::Tip,
        BlockQuoteKind::Important => Alert::Important,
        BlockQuoteKind::Warning => Alert::Warning,
        BlockQuoteKind::Caution => Alert::Caution,
    }
}
