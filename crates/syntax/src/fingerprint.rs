//! The one fingerprint of a symbol: its syntax tree with its attributes and decorators, less
//! comments, layout, trailing commas and the style of its quotes.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use model::{RelPath, Symbol, SymbolKind};
use sha2::{Digest, Sha256};
use tree_sitter::Node;

use crate::language::Language;
use crate::outline::{body_of, decorates, definitions, nest};
use crate::parse::parse;

/// The depth below which code counts as it is written, so that no file overflows the stack.
const MAX_DEPTH: usize = 200;

const NUMBERS: [&str; 6] =
    ["integer", "float", "number", "int_literal", "integer_literal", "float_literal"];

pub type Fingerprint = [u8; 32];

/// A file's symbols, with their fingerprints.
pub struct Parts {
    pub symbols: Vec<Part>,
    pub whole: Fingerprint,
    /// The bytes of each comment, in order.
    pub comments: Vec<Range<usize>>,
}

pub struct Part {
    /// Its name after those around it, such as `Cart.total`.
    pub name: String,
    pub kind: SymbolKind,
    pub lines: [u32; 2],
    /// It leaves out the name, so a renamed symbol is known again. It takes in what can switch the
    /// symbol off from outside, such as its class's decorator or a `describe.skip`.
    pub fingerprint: Fingerprint,
    /// Of what stands between a function's name and its body.
    pub signature: Option<Fingerprint>,
    /// Whether it is a test that is made by a call, and named by its title.
    pub is_test_call: bool,
}

/// None for an unknown language, or past the limits.
pub fn parts(path: &RelPath, text: &str) -> Option<Parts> {
    let (normal, mut symbols) = (Normal::of(path, text)?, Vec::new());
    normal.list(&normal.symbols, "", &mut symbols);
    Some(Parts { symbols, whole: Sha256::digest(&normal.tokens).into(), comments: normal.comments })
}

/// A file in the form that is hashed.
#[derive(Default)]
pub(crate) struct Normal {
    pub(crate) symbols: Vec<Symbol>,
    tokens: Vec<u8>,
    /// The spans of each symbol, of its name and of its body, by its lines and its name.
    spans: HashMap<(u32, u32, String), [Span; 3]>,
    /// Whether a test is marked `only`, which switches off the file's others.
    has_focus: bool,
    comments: Vec<Range<usize>>,
}

#[derive(Clone)]
struct Span {
    tokens: Range<usize>,
    surroundings: Vec<u8>,
}

impl Normal {
    pub(crate) fn of(path: &RelPath, text: &str) -> Option<Self> {
        let language = Language::of(path)?;
        let tree = parse(language, text)?;
        let found = definitions(language, &tree, text);
        let with_body = |&[whole, name]: &[Node; 2]| {
            [Some(whole), Some(name), body_of(whole)].map(|it| Some(it?.id()))
        };
        let wanted = found.iter().flat_map(|(_, nodes)| with_body(nodes)).flatten().collect();
        let mut writer = Writer { text, wanted, ..Writer::default() };
        writer.write(tree.root_node(), false, 0);
        let spans = found.iter().filter_map(|(found, nodes)| {
            let [whole, name, body] = with_body(nodes).map(|it| writer.spans.get(&it?).cloned());
            let (whole, empty) = (whole?, |at| Span { tokens: at..at, surroundings: Vec::new() });
            let (name, body) = (name.unwrap_or(empty(0)), body.unwrap_or(empty(whole.tokens.end)));
            Some((key(&found.symbol), [whole, name, body]))
        });
        let spans = spans.collect();
        if language.is_component() {
            let scripts = tree.root_node().byte_range();
            for markup in [0..scripts.start, scripts.end..text.len()] {
                text[markup].split_whitespace().for_each(|word| writer.token(word));
            }
        }
        let symbols = nest(found.into_iter().map(|(found, _)| found).collect());
        let Writer { tokens, comments, has_focus, .. } = writer;
        Some(Self { symbols, spans, has_focus, tokens, comments })
    }

    /// A symbol's fingerprint, without those `inside` it.
    pub(crate) fn fingerprint<'a>(
        &self,
        symbol: &Symbol,
        inside: impl Iterator<Item = &'a Symbol>,
    ) -> Fingerprint {
        self.hasher(symbol, inside).finalize().into()
    }

    fn hasher<'a>(&self, symbol: &Symbol, inside: impl Iterator<Item = &'a Symbol>) -> Sha256 {
        let mut hasher = Sha256::new();
        let Some([whole, name, _]) = self.spans.get(&key(symbol)) else { return hasher };
        let inside = inside.filter_map(|it| Some(&self.spans.get(&key(it))?[0].tokens));
        let mut left_out: Vec<_> = inside.chain([&name.tokens]).collect();
        left_out.sort_by_key(|it| it.start);
        let mut next = whole.tokens.start;
        for gap in left_out.into_iter().chain([&(whole.tokens.end..whole.tokens.end)]) {
            hasher.update(self.tokens.get(next..gap.start).unwrap_or_default());
            next = next.max(gap.end);
        }
        hasher
    }

    fn signature(&self, symbol: &Symbol) -> Option<Fingerprint> {
        let is_function = matches!(symbol.kind, SymbolKind::Function | SymbolKind::Method);
        let [_, name, body] = self.spans.get(&key(symbol)).filter(|_| is_function)?;
        let tokens = self.tokens.get(name.tokens.end..body.tokens.start)?;
        (!is_test_call(symbol)).then(|| Sha256::digest(tokens).into())
    }

    fn list(&self, symbols: &[Symbol], around: &str, found: &mut Vec<Part>) {
        for symbol in symbols {
            let name = format!("{around}{}", own_name(symbol));
            let outside =
                self.spans.get(&key(symbol)).map_or(&[][..], |[whole, ..]| &whole.surroundings);
            let mut hasher = self.hasher(symbol, std::iter::empty()).chain_update(outside);
            if self.has_focus && is_test_call(symbol) {
                hasher.update("only");
            }
            let fingerprint = hasher.finalize().into();
            let (kind, lines) = (symbol.kind, [symbol.line, symbol.end_line]);
            let (signature, is_test_call) =
                (self.signature(symbol), matches!(symbol.detail.as_deref(), Some("it" | "test")));
            found.push(Part {
                name: name.clone(),
                kind,
                lines,
                fingerprint,
                signature,
                is_test_call,
            });
            self.list(&symbol.children, &format!("{name}."), found);
        }
    }
}

fn key(symbol: &Symbol) -> (u32, u32, String) {
    (symbol.line, symbol.end_line, symbol.name.clone())
}

/// Whether a symbol is a test or a suite that is made by a call, and named by its title.
pub(crate) fn is_test_call(symbol: &Symbol) -> bool {
    matches!(symbol.detail.as_deref(), Some("describe" | "it" | "test"))
}

/// A symbol's name in a link: with a dot for `::`, a Go method after its type, and no type parameters.
fn own_name(symbol @ Symbol { name, detail, kind, .. }: &Symbol) -> String {
    let bare = |name: &str| {
        name.trim_start_matches(['*', '&']).split(['<', '[']).next().unwrap_or_default().to_owned()
    };
    match (kind, detail.as_deref()) {
        (SymbolKind::Implementation, _) => bare(name),
        _ if is_test_call(symbol) => name.clone(),
        (SymbolKind::Method, Some(receiver)) if receiver != "self" => {
            format!("{}.{name}", bare(receiver))
        }
        _ => name.replace("::", "."),
    }
}

#[derive(Default)]
struct Writer<'a> {
    text: &'a str,
    /// The nodes whose spans are noted.
    wanted: HashSet<usize>,
    spans: HashMap<usize, Span>,
    tokens: Vec<u8>,
    /// The kinds and the decorators of the nodes that are open.
    surroundings: Vec<u8>,
    comments: Vec<Range<usize>>,
    has_focus: bool,
}

impl Writer<'_> {
    fn token(&mut self, text: &str) {
        self.tokens.extend(text.as_bytes());
        self.tokens.push(0);
    }

    fn source(&self, bytes: Range<usize>) -> &str {
        self.text.get(bytes).unwrap_or_default()
    }

    /// `is_wrapper` is set for a node that only a formatter's choice put around its child.
    fn write(&mut self, node: Node, is_wrapper: bool, depth: usize) {
        let (kind, text) = (node.kind(), self.text);
        let source = text.get(node.byte_range()).unwrap_or_default();
        let children: Vec<_> = node.children(&mut node.walk()).collect();
        self.has_focus |= kind == "member_expression"
            && matches!(source, "it.only" | "test.only" | "describe.only" | "test.describe.only");
        if let Some(plain) = unquoted(kind, &children, source) {
            let is_docstring = source.ends_with("\"\"\"")
                && node.parent().is_some_and(|it| it.kind() == "expression_statement");
            let plain = if is_docstring { plain.split_whitespace().collect() } else { plain };
            return self.token(&format!("\"{plain}"));
        } else if NUMBERS.contains(&kind) && children.is_empty() {
            return self.token(&source.to_lowercase());
        } else if matches!(kind, "jsx_text" | "text") {
            return source.split_whitespace().for_each(|word| self.token(word));
        } else if children.is_empty() || depth > MAX_DEPTH {
            return self.token(source);
        }
        let outside = self.surroundings.len();
        if !is_wrapper {
            self.token(kind);
            self.surroundings.extend(kind.as_bytes());
        }
        self.write_children(node, &children, is_wrapper, depth);
        self.surroundings.truncate(outside);
        if !is_wrapper {
            self.tokens.push(1);
        }
    }

    fn write_children(&mut self, node: Node, children: &[Node], is_wrapper: bool, depth: usize) {
        let is_literal = ["string", "scalar", "heredoc"].iter().any(|it| node.kind().contains(it))
            && node.kind() != "concatenated_string";
        let (mut next, mut decorated_from, text) = (node.start_byte(), None, self.text);
        for (nth, child) in children.iter().enumerate() {
            self.between(next..child.start_byte(), is_literal);
            next = child.end_byte();
            if is_comment(child) {
                self.comments.push(child.byte_range());
                let comment = text.get(child.byte_range()).unwrap_or_default();
                self.surroundings
                    .extend(comment.strip_prefix("//go:build").unwrap_or_default().trim().bytes());
                continue;
            }
            let following = children[nth + 1..].iter().find(|it| !is_comment(it)).map(Node::kind);
            let is_spare = match child.kind() {
                // In Python, `a[1,]` takes a tuple.
                "," if node.kind() == "subscript" && node.named_child_count() == 2 => false,
                "," => {
                    node.kind() == "match_arm"
                        || following.is_none_or(|it| matches!(it, ")" | "]" | "}" | ">"))
                }
                ";" => {
                    following.is_none()
                        || matches!(node.kind(), "statement_list" | "field_declaration_list")
                }
                "\n" => true,
                "(" | ")" | "{" | "}" => is_wrapper || node.kind() == "import_from_statement",
                kind => kind == "line_continuation",
            };
            if is_spare {
                continue;
            }
            let (start, outside) = (self.tokens.len(), self.surroundings.len());
            let from = decorated_from.unwrap_or(start);
            self.surroundings.extend(&self.tokens[from..start]);
            self.write(*child, wraps(node, *child), depth + 1);
            self.surroundings.truncate(outside);
            if self.wanted.contains(&child.id()) {
                let span = Span {
                    tokens: from..self.tokens.len(),
                    surroundings: self.surroundings.clone(),
                };
                self.spans.insert(child.id(), span);
            }
            decorated_from = decorates(child).then_some(from);
            if governs_siblings(node, *child, nth, text) {
                self.surroundings.extend(&self.tokens[start..]);
            }
        }
        self.between(next..node.end_byte(), is_literal);
    }

    /// Writes the text that a grammar gives no node.
    fn between(&mut self, bytes: Range<usize>, is_literal: bool) {
        let text = self.source(bytes);
        let text = if is_literal { text } else { text.trim() }.to_owned();
        if !text.is_empty() {
            self.token(&text);
        }
    }
}

fn is_comment(node: &Node) -> bool {
    node.kind().ends_with("comment")
}

fn wraps(parent: Node, node: Node) -> bool {
    match node.kind() {
        "parenthesized_expression" | "decorated_definition" => true,
        // rustfmt puts braces around a long arm or closure.
        "block" if matches!(parent.kind(), "match_arm" | "closure_expression") => {
            node.named_child_count() == 1
                && node
                    .named_child(0)
                    .is_some_and(|it| it.kind() != "expression_statement" || wraps(node, it))
        }
        // It also adds the semicolon after a jump, where that changes nothing.
        "expression_statement" if parent.kind() == "block" => node.child(0).is_some_and(|it| {
            matches!(it.kind(), "return_expression" | "break_expression" | "continue_expression")
                || node.child_count() == 1 && it.kind().ends_with("_expression")
        }),
        "formal_parameters" => parent.kind() == "arrow_function" && node.named_child_count() == 1,
        "required_parameter" => node.child_count() == 1,
        _ => false,
    }
}

/// Whether a child bears on all that follows it in its parent, as a class's annotations do.
fn governs_siblings(parent: Node, child: Node, nth: usize, text: &str) -> bool {
    let source = |node: Node| text.get(node.byte_range()).unwrap_or_default();
    match child.kind() {
        "expression_statement" => source(child).starts_with("pytestmark"),
        "const_spec" => source(parent).contains("iota"),
        "modifiers" | "attribute_list" | "inner_attribute_item" => true,
        "decorator" => matches!(parent.kind(), "export_statement" | "class_declaration"),
        _ => nth == 0 && parent.kind() == "call_expression",
    }
}

/// A string with nothing interpolated, without its quotes and their escapes.
fn unquoted(kind: &str, children: &[Node], source: &str) -> Option<String> {
    let is_string =
        matches!(kind, "string" | "string_value" | "single_quote_scalar" | "double_quote_scalar");
    let is_text = |it: &Node| {
        !it.is_named() || it.kind().starts_with("string_") || it.kind() == "escape_sequence"
    };
    if !is_string || !children.iter().all(is_text) {
        return None;
    }
    let (prefix, quoted) = source.split_at(source.find(['"', '\''])?);
    let is_long = quoted.len() >= 6 && (quoted.starts_with("\"\"\"") || quoted.starts_with("'''"));
    let quotes = if is_long { 3 } else { 1 };
    let inner = quoted.get(quotes..quoted.len().checked_sub(quotes)?)?;
    Some(format!("{}\"{}", prefix.to_lowercase(), inner.replace("\\'", "'").replace("\\\"", "\"")))
}
