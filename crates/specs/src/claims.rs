//! The sentences of a spec that link to a symbol or a test.

use std::fmt;
use std::sync::LazyLock;

use bstr::ByteSlice;
use model::RelPath;
use percent_encoding::{AsciiSet, CONTROLS, percent_encode};
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use regex::Regex;

use crate::is_markdown;

const ESCAPED: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'%')
    .add(b'(')
    .add(b')')
    .add(b'<')
    .add(b'>')
    .add(b'?')
    .add(b'\\');

/// A list item or paragraph, with one of its links. It is a claim if that link resolves.
#[derive(Clone, Debug)]
pub struct Claim {
    pub line: u32,
    pub text: String,
    pub target: Target,
    /// The link's address, as it is written.
    url: String,
    /// The OpenSpec requirement that it stands under, in lower case.
    pub(crate) requirement: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub file: RelPath,
    pub name: String,
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{}", self.file, self.name)
    }
}

impl Target {
    fn linked(spec: &RelPath, url: &str) -> Option<Self> {
        let (file, name) = syntax::file_link(spec, url)?;
        let is_line = |name: &str| {
            name.strip_prefix('L').is_some_and(|rest| {
                rest.starts_with(|it: char| it.is_ascii_digit())
                    && rest.chars().all(|it| it.is_ascii_digit() || "LC-".contains(it))
            })
        };
        let is_prose = is_markdown(&file) || file.as_bytes().ends_with(b".markdown");
        Some(Self {
            name: name.filter(|name| !name.is_empty() && !is_line(name) && !is_prose)?,
            file,
        })
    }

    /// The address by which `spec` links to it.
    pub fn url_in(&self, spec: &RelPath) -> String {
        let [mut from, to] = [spec, &self.file]
            .map(|path| path.as_bytes().split(|it| *it == b'/').collect::<Vec<_>>());
        from.pop();
        let shared = from.iter().zip(&to[..to.len() - 1]).take_while(|(a, b)| a == b).count();
        let up = "../".repeat(from.len() - shared);
        format!(
            "{up}{}#{}",
            percent_encode(&to[shared..].join(&b'/'), ESCAPED),
            percent_encode(self.name.as_bytes(), ESCAPED)
        )
    }
}

impl crate::Spec {
    /// Its file, with each link to `old` led to `new`. None if that changes nothing.
    pub fn relinked(&self, file: &[u8], old: &str, new: &Target) -> Option<Vec<u8>> {
        let mut text = file.to_vec();
        for Claim { url, .. } in self.claims().iter().filter(|it| it.target.to_string() == old) {
            for [open, close] in [["(", ")"], ["(", " "], ["<", ">"], [" ", "\n"], [" ", "\r"]] {
                text = text.replace(
                    format!("{open}{url}{close}"),
                    format!("{open}{}{close}", new.url_in(&self.path)),
                );
            }
        }
        (text != file).then_some(text)
    }
}

impl Claim {
    /// Whether the two have the same words, but for calling a renamed symbol by its new name.
    pub(crate) fn says_as(&self, other: &Self) -> bool {
        let [mut own, mut others] = [self, other].map(|it| words(&it.text));
        if self.target.name != other.target.name {
            for name in [self, other].iter().flat_map(|it| it.target.name.split('.')).map(words) {
                [own, others] = [own, others].map(|text| text.replace(&name, ""));
            }
        }
        own == others
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        self.target == other.target && self.says_as(other)
    }
}

/// Plain text, less spacing, case and the punctuation of prose. Signs such as `<` and `-` stay.
pub(crate) fn words(text: &str) -> String {
    let is_word = |it: &char| !it.is_whitespace() && !".,;:'\"‘’“”。，；：、".contains(*it);
    text.chars().filter(is_word).flat_map(char::to_lowercase).collect()
}

/// The [`words`] that a reader of a body sees: no markup, address or comment is among them.
pub(crate) fn words_in(body: &str) -> String {
    static MARKUP: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?s)<!--.*?-->|<[^>]*>").ok());
    let (mut text, mut html) = (String::new(), String::new());
    for event in parsed(body) {
        match event {
            Event::Text(it) | Event::Code(it) => text += &it,
            Event::Html(it) => html += &it,
            _ => {}
        }
    }
    text.extend(MARKUP.iter().flat_map(|markup| markup.split(&html)));
    words(&text)
}

/// What of a body could hold claims, line for line, or None if nothing could. It is kept for each of
/// many thousand specs, so a paragraph of plain prose shrinks to a letter.
pub(crate) fn linking_part(body: &str) -> Option<Box<str>> {
    let mut link_ends = body.split(']').skip(1);
    if !body.contains('#') || !link_ends.any(|rest| rest.starts_with(['(', ':'])) {
        return None;
    }
    let lines: Vec<_> = body.split_inclusive('\n').collect();
    let is_prose = |line: &&str| {
        line.starts_with(char::is_alphabetic) && line.as_bytes().find_byteset(b"[<").is_none()
    };
    let mut kept = String::new();
    for run in lines.chunk_by(|a, b| a.trim().is_empty() == b.trim().is_empty()) {
        let shrinks = run.iter().all(is_prose);
        kept.extend(run.iter().map(|line| if shrinks { "x\n" } else { line }));
    }
    Some(kept.into())
}

/// A heading, list item, paragraph or row of a table, as plain text.
#[derive(Default)]
pub(crate) struct Block {
    start: usize,
    pub(crate) text: String,
    urls: Vec<String>,
    pub(crate) heading: Option<HeadingLevel>,
    is_item: bool,
}

fn parsed(body: &str) -> Parser<'_> {
    Parser::new_ext(
        body,
        Options::ENABLE_WIKILINKS | Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS,
    )
}

/// The blocks in order. An item's text leaves out the lists inside it.
pub(crate) fn blocks(body: &str) -> Vec<Block> {
    let (mut all, mut open) = (Vec::<Block>::new(), Vec::new());
    let mut is_in_code = false;
    for (event, at) in parsed(body).into_offset_iter() {
        let innermost: Option<usize> = open.last().copied();
        let mut add = |text: &str| {
            innermost.filter(|_| !is_in_code).into_iter().for_each(|it| all[it].text += text)
        };
        match event {
            // The paragraphs of an item are that item.
            Event::Start(Tag::Paragraph) if innermost.is_some() => {
                add(" ");
                open.extend(innermost);
            }
            Event::Start(
                tag @ (Tag::Paragraph | Tag::Item | Tag::TableRow | Tag::Heading { .. }),
            ) => {
                let heading = if let Tag::Heading { level, .. } = tag { Some(level) } else { None };
                open.push(all.len());
                all.push(Block {
                    start: at.start,
                    heading,
                    is_item: tag == Tag::Item,
                    ..Block::default()
                });
            }
            Event::End(
                TagEnd::Paragraph | TagEnd::Item | TagEnd::TableRow | TagEnd::Heading(_),
            ) => drop(open.pop()),
            Event::Start(Tag::CodeBlock(_)) => is_in_code = true,
            Event::End(TagEnd::CodeBlock) => is_in_code = false,
            Event::Start(Tag::Link { dest_url, .. }) => {
                innermost.into_iter().for_each(|it| all[it].urls.push(dest_url.to_string()))
            }
            Event::Text(text) | Event::Code(text) => add(&text),
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::TableCell) => add(" "),
            _ => {}
        }
    }
    all.iter_mut().for_each(|block| block.text = crate::spec::on_one_line(&block.text));
    all
}

/// The links to code in a body that begins at `line` of its file.
pub(crate) fn read(spec: &RelPath, body: &str, mut line: u32) -> Vec<Claim> {
    let (mut claims, mut counted, mut requirement) = (Vec::<Claim>::new(), 0, None);
    for Block { start, text, urls, heading, .. } in blocks(body) {
        line += body.get(counted..start).unwrap_or_default().matches('\n').count() as u32;
        counted = start;
        if let Some(level) = heading {
            if level <= HeadingLevel::H3 {
                requirement = requirement_named(&text);
            }
            continue;
        }
        for url in urls {
            let is_new = |target: &Target| {
                !claims.iter().rev().take_while(|it| it.line == line).any(|it| it.target == *target)
            };
            if let Some(target) = Target::linked(spec, &url).filter(is_new) {
                claims.push(Claim {
                    line,
                    text: text.clone(),
                    target,
                    url,
                    requirement: requirement.clone(),
                });
            }
        }
    }
    claims
}

pub(crate) fn requirement_named(heading: &str) -> Option<String> {
    Some(heading.strip_prefix("Requirement:")?.trim().to_lowercase())
}

pub(crate) fn first_heading(body: &str) -> Option<String> {
    let line = body.lines().find(|line| line.starts_with("# "))?;
    blocks(line).pop().map(|block| block.text).filter(|text| !text.is_empty())
}

/// A task spec's acceptance points: the items under a heading that says so, or else all its items.
pub fn acceptance_points(body: &str) -> Vec<String> {
    let (mut named, mut all, mut section) = (Vec::new(), Vec::new(), None);
    for Block { text, heading, is_item, .. } in blocks(body) {
        if let Some(level) = heading.filter(|level| section.is_none_or(|open| *level <= open)) {
            let lower = text.to_lowercase();
            section = ["accept", "checks", "criteria"]
                .iter()
                .any(|it| lower.contains(it))
                .then_some(level);
        } else if is_item && !text.is_empty() {
            if section.is_some() { &mut named } else { &mut all }.push(text);
        }
    }
    if named.is_empty() { all } else { named }
}
