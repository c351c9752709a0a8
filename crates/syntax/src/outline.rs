//! A file's named parts. The queries in `outlines/` find them, and their ranges nest them.

use std::cmp::Reverse;
use std::ops::Range;

use model::{RelPath, Symbol, SymbolKind};
use tree_sitter::{Node, Query, QueryMatch, Tree};

use crate::language::Language;
use crate::markdown::{headings, is_markdown};
use crate::parse::{for_matches, parse};

/// The depth past which symbols are left out, so that any JSON reader can take the tree.
const MAX_DEPTH: usize = 16;
const MAX_NAME_CHARS: usize = 200;

/// A symbol that has no children yet.
pub(crate) struct Found {
    pub(crate) bytes: Range<usize>,
    pub(crate) symbol: Symbol,
}

/// A file's symbols, in the file's order. Empty for an unknown language, or past the limits.
pub fn outline(path: &RelPath, text: &str) -> Vec<Symbol> {
    if is_markdown(path) {
        return nest(headings(text));
    }
    let parsed = Language::of(path).and_then(|language| Some((language, parse(language, text)?)));
    let found = parsed.iter().flat_map(|(language, tree)| definitions(language, tree, text));
    nest(found.map(|(found, _)| found).collect())
}

/// Each symbol, with its node and its name's.
pub(crate) fn definitions<'t>(
    language: &Language,
    tree: &'t Tree,
    text: &str,
) -> Vec<(Found, [Node<'t>; 2])> {
    let mut all = Vec::new();
    if let Some(query) = language.outline() {
        for_matches(tree, query, text, 0..text.len(), |one| all.extend(read(query, one, text)));
    }
    all
}

/// Whether the file's language has functions or types, going by its name.
pub fn is_code(path: &RelPath) -> bool {
    Language::of(path).is_some_and(Language::has_functions)
}

fn read<'t>(
    query: &Query,
    matched: &QueryMatch<'_, 't>,
    text: &str,
) -> Option<(Found, [Node<'t>; 2])> {
    let (mut name, mut detail, mut whole) = (None, None, None);
    for capture in matched.captures() {
        let node = capture.node;
        match query.capture_names()[capture.index as usize] {
            "name" => name = Some(node),
            "declarator" => name = Some(declared(node)),
            "detail" => detail = Some(node),
            other => whole = whole.or(kind_named(other).map(|kind| (node, kind))),
        }
    }
    let words = |node: Node| text.get(node.byte_range()).map(tidy).filter(|it| !it.is_empty());
    let (node, kind) = whole?;
    let first = if matches!(kind, SymbolKind::Function | SymbolKind::Method | SymbolKind::Type) {
        first_decorator(node)
    } else {
        node
    };
    // Some nodes take in the line endings after them.
    let source = text.get(node.byte_range())?;
    let spare = source[source.trim_end().len()..].matches('\n').count();
    let symbol = Symbol {
        name: words(name?)?,
        detail: detail.and_then(words),
        kind,
        line: first.start_position().row as u32 + 1,
        end_line: (node.end_position().row - spare) as u32 + 1,
        children: Vec::new(),
    };
    Some((Found { bytes: node.byte_range(), symbol }, [node, name?]))
}

fn kind_named(capture: &str) -> Option<SymbolKind> {
    Some(match capture {
        "function" => SymbolKind::Function,
        "method" => SymbolKind::Method,
        "type" => SymbolKind::Type,
        "implementation" => SymbolKind::Implementation,
        "module" => SymbolKind::Module,
        "constant" => SymbolKind::Constant,
        "key" => SymbolKind::Key,
        "rule" => SymbolKind::Rule,
        _ => return None,
    })
}

/// The name inside a declarator. C wraps a name in a declarator for each pointer, reference and
/// list of parameters.
fn declared(mut node: Node) -> Node {
    while node.kind().ends_with("declarator")
        && let Some(inner) = node.child_by_field_name("declarator").or_else(|| node.named_child(0))
    {
        node = inner;
    }
    node
}

/// What follows a function's signature.
pub(crate) fn body_of(function: Node) -> Option<Node> {
    let value = ["value", "right"].into_iter().find_map(|it| function.child_by_field_name(it));
    let own = value.unwrap_or(function);
    let last = own.children(&mut own.walk()).last();
    own.child_by_field_name("body").or(last.filter(|it| it.kind() == "function_body"))
}

fn first_decorator(mut node: Node) -> Node {
    while let Some(before) = node.prev_named_sibling().filter(decorates) {
        node = before;
    }
    node
}

/// Whether a node belongs to the definition that follows it.
pub(crate) fn decorates(node: &Node) -> bool {
    matches!(node.kind(), "decorator" | "attribute_item" | "template_parameter_list")
}

/// A name as one short line, without the quotes of a string.
pub(crate) fn tidy(name: &str) -> String {
    let unquoted =
        ['"', '\''].into_iter().find_map(|quote| name.strip_prefix(quote)?.strip_suffix(quote));
    let words = unquoted.unwrap_or(name).split_whitespace();
    words.flat_map(|word| " ".chars().chain(word.chars())).skip(1).take(MAX_NAME_CHARS).collect()
}

pub(crate) fn nest(mut all: Vec<Found>) -> Vec<Symbol> {
    // `const f = () => {}` is found twice, and is a function.
    all.sort_by_key(|Found { bytes, symbol }| {
        (bytes.start, Reverse(bytes.end), symbol.kind == SymbolKind::Constant)
    });
    all.dedup_by(|a, b| a.bytes == b.bytes && a.symbol.name == b.symbol.name);

    let (mut top, mut open) = (Vec::new(), Vec::<Found>::new());
    let mut close = |open: &mut Vec<Found>, ended: &dyn Fn(&Range<usize>) -> bool| {
        while let Some(done) = open.pop_if(|last| ended(&last.bytes)) {
            open.last_mut().map_or(&mut top, |outer| &mut outer.symbol.children).push(done.symbol);
        }
    };
    for mut next in all {
        close(&mut open, &|bytes| bytes.end <= next.bytes.start || *bytes == next.bytes);
        let outer = open.last().map(|outer| &outer.symbol);
        match (outer.map(|outer| outer.kind), next.symbol.kind) {
            _ if open.len() >= MAX_DEPTH => continue,
            (Some(SymbolKind::Function | SymbolKind::Method), SymbolKind::Constant) => continue,
            // `typedef struct Cart {…} Cart;` is one type.
            (Some(SymbolKind::Type), SymbolKind::Type)
                if outer.is_some_and(|outer| outer.name == next.symbol.name) =>
            {
                continue;
            }
            (Some(SymbolKind::Type | SymbolKind::Implementation), SymbolKind::Function) => {
                next.symbol.kind = SymbolKind::Method;
            }
            _ => {}
        }
        open.push(next);
    }
    close(&mut open, &|_| true);
    top
}
