//! Frontmatter as fields that know where they stand in the file.

use std::collections::HashMap;
use std::ops::Range;

use granit_parser::{Event, Parser, ScalarStyle, Span, StrInput, StructureStyle};
use model::line_at;

/// What aliases may add, in bytes of text plus one a node.
const MAX_EXPANSION: usize = 64 << 10;
const MAX_DEPTH: usize = 32;

#[derive(Clone)]
pub(crate) struct Node {
    pub shape: Shape,
    /// Its byte range in the file.
    pub at: Range<usize>,
    /// Its line, counted from 1.
    pub line: u32,
}

#[derive(Clone)]
pub(crate) enum Shape {
    Null,
    Text(String),
    List {
        flow: bool,
        items: Vec<Node>,
    },
    Map(Vec<Field>),
    /// What stands here is only a name for another node.
    Alias(Box<Node>),
}

#[derive(Clone)]
pub(crate) struct Field {
    pub key: String,
    pub key_at: Range<usize>,
    pub line: u32,
    pub value: Node,
}

pub(crate) struct YamlError {
    pub line: u32,
    pub message: String,
}

impl Node {
    pub(crate) fn meaning(&self) -> &Shape {
        match &self.shape {
            Shape::Alias(named) => named.meaning(),
            shape => shape,
        }
    }

    /// Every scalar in it that is not in a mapping, with its line.
    pub(crate) fn texts(&self) -> Vec<(&str, u32)> {
        match self.meaning() {
            Shape::Text(text) if !text.trim().is_empty() => vec![(text.trim(), self.line)],
            Shape::List { items, .. } => items.iter().flat_map(Self::texts).collect(),
            _ => Vec::new(),
        }
    }

    fn weight(&self) -> usize {
        1 + match &self.shape {
            Shape::Null => 0,
            Shape::Text(text) => text.len(),
            Shape::List { items, .. } => items.iter().map(Self::weight).sum(),
            Shape::Map(fields) => fields.iter().map(|it| it.key.len() + it.value.weight()).sum(),
            Shape::Alias(named) => named.weight(),
        }
    }
}

/// Reads the mapping in `text[yaml]`. Scalars stay text, so `007` and `1.10` keep their form.
pub(crate) fn fields(text: &str, yaml: Range<usize>) -> Result<Vec<Field>, YamlError> {
    let mut reader = Reader {
        lines_before: line_at(text, yaml.start) - 1,
        offset: yaml.start,
        events: Parser::new_from_str(&text[yaml]),
        anchors: HashMap::new(),
        expansion: 0,
    };
    let root = reader.node(0)?;
    if root.is_some()
        && let Some(second) = reader.node(0)?
    {
        return Err(invalid(second.line, "it holds a second document"));
    }
    match root {
        None | Some(Node { shape: Shape::Null, .. }) => Ok(Vec::new()),
        Some(Node { shape: Shape::Map(fields), .. }) => Ok(fields),
        Some(other) => Err(invalid(other.line, "it is not a set of `key: value` lines")),
    }
}

/// What can be made out of broken frontmatter, one key at a time.
pub(crate) fn salvage(text: &str, yaml: Range<usize>) -> Vec<Field> {
    let (mut starts, mut at) = (Vec::new(), yaml.start);
    for (row, line) in (line_at(text, at)..).zip(text[yaml.clone()].split_inclusive('\n')) {
        if line.starts_with(char::is_alphabetic) {
            starts.push((at, row));
        }
        at += line.len();
    }
    let ends = starts.iter().skip(1).map(|(start, _)| *start).chain([yaml.end]);
    let field = |(&(start, line), end): (&(usize, u32), usize)| {
        let entry = &text[start..end];
        let (key, rest) = entry.lines().next()?.split_once(':')?;
        let parsed = fields(entry, 0..entry.len()).ok().and_then(|mut fields| fields.pop());
        let shape = match parsed.map(|field| field.value.shape) {
            Some(Shape::List { flow, items }) => {
                let placed = |item: Node| Node { line: item.line + line - 1, ..item };
                Shape::List { flow, items: items.into_iter().map(placed).collect() }
            }
            Some(shape) => shape,
            None if rest.trim().starts_with(['[', '{', '*', '&']) && key != "title" => Shape::Null,
            None => Shape::Text(rest.trim().to_owned()),
        };
        let value = Node { shape, at: start..end, line };
        Some(Field { key: key.trim().to_owned(), key_at: start..start, line, value })
    };
    starts.iter().zip(ends).filter_map(field).collect()
}

fn invalid(line: u32, cause: &str) -> YamlError {
    let fix =
        "Put a value that holds `: ` or starts with a symbol in quotes, and indent with spaces";
    YamlError { line, message: format!("The frontmatter is not valid YAML: {cause}. {fix}.") }
}

struct Reader<'a> {
    events: Parser<'a, StrInput<'a>>,
    lines_before: u32,
    offset: usize,
    anchors: HashMap<usize, Node>,
    expansion: usize,
}

impl Reader<'_> {
    /// Reads the next node. None at the end of the collection that is open, or of the input.
    fn node(&mut self, depth: usize) -> Result<Option<Node>, YamlError> {
        Ok(self.node_or_end(depth)?.ok())
    }

    fn node_or_end(&mut self, depth: usize) -> Result<Result<Node, usize>, YamlError> {
        loop {
            let Some(next) = self.events.next() else { return Ok(Err(self.offset)) };
            let (event, span) = next.map_err(|why| {
                invalid(self.lines_before + why.marker().line() as u32, &why.info())
            })?;
            let (mut at, line) = (self.bytes(span), self.lines_before + span.start.line() as u32);
            if depth > MAX_DEPTH {
                let message = format!("The frontmatter nests over {MAX_DEPTH} deep. Flatten it.");
                return Err(YamlError { line, message });
            }
            let anchor = event.anchor_id().filter(|_| !event.is_alias());
            let shape = match event {
                Event::Scalar { value, style, .. } => match (&*value, style) {
                    ("" | "~" | "null" | "Null" | "NULL", ScalarStyle::Plain { .. }) => Shape::Null,
                    _ => Shape::Text(value.into_owned()),
                },
                Event::Alias { anchor_id, .. } => {
                    let named = self.anchors.get(&anchor_id).cloned();
                    let named = named.ok_or_else(|| invalid(line, "an alias holds itself"))?;
                    self.spend(&named, line)?;
                    Shape::Alias(Box::new(named))
                }
                Event::SequenceStart { style, .. } => {
                    let flow = style == StructureStyle::Flow;
                    Shape::List { flow, items: self.children(depth, flow, &mut at)? }
                }
                Event::MappingStart { style, .. } => {
                    let flow = style == StructureStyle::Flow;
                    Shape::Map(pairs(self.children(depth, flow, &mut at)?)?)
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => return Ok(Err(at.start)),
                _ => continue,
            };
            let node = Node { shape, at, line };
            if let Some(anchor) = anchor {
                self.anchors.insert(anchor, node.clone());
            }
            return Ok(Ok(node));
        }
    }

    /// Reads a collection's children, and stretches `at` over them.
    fn children(
        &mut self,
        depth: usize,
        flow: bool,
        at: &mut Range<usize>,
    ) -> Result<Vec<Node>, YamlError> {
        let mut children = Vec::new();
        loop {
            match self.node_or_end(depth + 1)? {
                Ok(child) => {
                    at.end = child.at.end;
                    children.push(child);
                }
                Err(bracket) if flow => break at.end = bracket + 1,
                Err(_) => break,
            }
        }
        Ok(children)
    }

    fn spend(&mut self, named: &Node, line: u32) -> Result<(), YamlError> {
        self.expansion += named.weight();
        if self.expansion > MAX_EXPANSION {
            let message = "The frontmatter's aliases expand to over 64 KiB. Write the values out.";
            return Err(YamlError { line, message: message.into() });
        }
        Ok(())
    }

    fn bytes(&self, span: Span) -> Range<usize> {
        let within = span.byte_range().unwrap_or_default();
        self.offset + within.start..self.offset + within.end
    }
}

fn pairs(nodes: Vec<Node>) -> Result<Vec<Field>, YamlError> {
    let (mut nodes, mut fields) = (nodes.into_iter(), Vec::<Field>::new());
    while let Some((key, value)) = nodes.next().zip(nodes.next()) {
        let Shape::Text(name) = key.shape else { continue };
        if let Some(first) = fields.iter().find(|field| field.key == name) {
            let message = format!("`{name}` is already set on line {}. Keep one.", first.line);
            return Err(YamlError { line: key.line, message });
        }
        fields.push(Field { key: name, key_at: key.at, line: key.line, value });
    }
    Ok(fields)
}
