//! What a file defines and where it uses a name, from its syntax alone. The grammars name their
//! nodes much alike, so one set of rules serves them all.

mod bindings;
mod context;

use std::collections::HashMap;

use model::{RelPath, SymbolKind};
use tree_sitter::{Node, Tree};

pub use self::context::{Import, Role};
use crate::language::Language;
use crate::outline::{self, body_of};
use crate::parse::parse;
use crate::utf16_len;

/// The most uses of a name in one file that are looked at.
const MAX_USES: usize = 2_000;

/// A place in a text. Both count from 1, and columns in UTF-16 units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// Something that other files can name.
#[derive(Clone, Debug)]
pub struct Definition {
    pub name: Box<str>,
    pub at: Position,
    /// None for a field, a property or a variant.
    pub kind: Option<SymbolKind>,
    /// The type or function that it belongs to.
    pub owner: Option<Box<str>>,
    /// The last line of its signature.
    pub head_end: u32,
    /// Whether it only implements what a trait declares, or is a key of an object.
    pub is_secondary: bool,
}

impl Definition {
    /// Whether it is a key of an object, which a type may declare elsewhere.
    pub fn is_key(&self) -> bool {
        self.is_secondary && self.kind.is_none()
    }
}

/// One place where a name stands.
#[derive(Clone, Debug)]
pub struct Use {
    pub at: Position,
    pub role: Role,
    /// The last line of the call, if it is called.
    pub call_end: Option<u32>,
    /// What the import that it stands in calls it from there on.
    pub alias: Option<String>,
    /// What stands before its `.` or `::`, or the type whose field it sets.
    pub qualifier: Option<String>,
    /// The local variable or parameter that it is.
    pub binding: Option<Position>,
    /// The function around it.
    pub function: Option<String>,
    /// The type around it.
    pub owner: Option<String>,
}

/// A file that is parsed, to be asked about its names.
pub struct Names<'a> {
    text: &'a str,
    language: &'static Language,
    tree: Tree,
}

/// The same for all files that can use each other's names. None for one that defines none.
pub fn family(path: &RelPath) -> Option<&'static str> {
    Language::of(path).filter(|it| it.has_functions()).map(Language::family)
}

/// The words of a text that could be names.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it| !is_in_word(it)).filter(|it| it.starts_with(|it: char| !it.is_numeric()))
}

/// The word at a place, or the one that ends there, and where it starts.
pub fn word_at(text: &str, Position { line, column }: Position) -> Option<(&str, Position)> {
    let row = text.lines().nth(line.checked_sub(1)? as usize)?;
    let mut units = 0;
    let at = row.find(|it: char| {
        units += it.len_utf16() as u32;
        units >= column
    });
    let (before, after) = row.split_at(at.unwrap_or(row.len()));
    let start = before.trim_end_matches(is_in_word).len();
    let word = &row[start..row.len() - after.trim_start_matches(is_in_word).len()];
    words(word).next().map(|it| (it, Position { line, column: utf16_len(&row[..start]) + 1 }))
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The nodes that hold a symbol, by their ids.
type Holders = HashMap<usize, model::Symbol>;

impl<'a> Names<'a> {
    /// None for an unknown language, or past the limits.
    pub fn of(path: &RelPath, text: &'a str) -> Option<Self> {
        let language = Language::of(path)?;
        Some(Self { text, language, tree: parse(language, text)? })
    }

    pub fn definitions(&self) -> Vec<Definition> {
        let found = outline::definitions(self.language, &self.tree, self.text);
        let holders: Holders =
            found.iter().map(|(it, [node, _])| (node.id(), it.symbol.clone())).collect();
        let mut all = Vec::new();
        let named: HashMap<_, _> =
            found.iter().map(|(_, [node, name])| (name.id(), *node)).collect();
        self.visit(|node, above| {
            let whole = named.get(&node.id());
            let symbol = whole.and_then(|it| holders.get(&it.id()));
            let is_member = || symbol.is_none() && context::is_member(node, above, self.text);
            if symbol.map_or_else(|| !is_member(), |it| it.kind == SymbolKind::Implementation) {
                return;
            }
            let mut around = above
                .iter()
                .rev()
                .filter(|it| Some(*it) != whole)
                .filter_map(|it| holders.get(&it.id()));
            let is_attribute = above.last().is_some_and(|it| it.kind() == "attribute");
            let outer =
                around.find(|it| it.kind != SymbolKind::Module && (!is_attribute || is_type(it)));
            let receiver = symbol
                .filter(|it| it.kind == SymbolKind::Method)
                .and_then(|it| it.detail.as_deref());
            let variant = above.iter().rev().skip(1).take(2).find(|it| it.kind() == "enum_variant");
            let variant = variant.and_then(|it| Some(self.source(it.child_by_field_name("name")?)));
            let owner =
                variant.or(receiver.filter(|it| *it != "self")).or(outer.map(|it| &*it.name));
            let head_end = whole.and_then(|it| body_of(*it)).unwrap_or(node).start_position().row;
            let name = symbol.map_or(self.source(node), |it| &it.name);
            let (scope, name) = name.rsplit_once("::").map_or((None, name), |(a, b)| (Some(a), b));
            all.push(Definition {
                name: name.into(),
                at: self.position(node),
                kind: symbol.map(|it| it.kind),
                owner: scope.or(owner).and_then(bare).map(Into::into),
                head_end: head_end as u32 + 1,
                is_secondary: above.last().is_some_and(|it| matches!(it.kind(), "pair" | "object"))
                    || outer.is_some_and(|it| {
                        it.kind == SymbolKind::Implementation && it.detail.is_some()
                    }),
            });
        });
        all
    }

    /// Each place where `name` stands as code, in order.
    pub fn uses(&self, name: &str) -> Vec<Use> {
        let found = outline::definitions(self.language, &self.tree, self.text);
        let holders: Holders =
            found.into_iter().map(|(it, [node, _])| (node.id(), it.symbol)).collect();
        let paths: Vec<_> = self.paths_to(name).collect();
        let family = self.language.family();
        let is_python = family == "py";
        let mut nodes = paths.iter().flat_map(|it| &it.1);
        let is_shared =
            nodes.any(|it| matches!(it.kind(), "global_statement" | "nonlocal_statement"));
        let binders = paths.iter().filter(|_| !is_shared);
        let bound: Vec<_> =
            binders.filter_map(|it| bindings::binding(&it.1, is_python, self.text)).collect();
        let describe = |(at, path): &(Position, Vec<Node>)| {
            let (&node, above) = path.split_last()?;
            let (role, qualifier) = context::role(node, above, self.text);
            let binding = bindings::resolve(node, &bound, is_python)
                .filter(|_| role.may_be_local() && !bindings::is_doubtful(node, above, family));
            let mut around = above.iter().rev().filter_map(|it| holders.get(&it.id()));
            let function = around
                .clone()
                .find(|it| matches!(it.kind, SymbolKind::Function | SymbolKind::Method));
            Some(Use {
                at: *at,
                role,
                call_end: context::call(node, above).map(|it| it.end_position().row as u32 + 1),
                alias: context::alias(node, above).map(|it| self.source(it).to_owned()),
                qualifier: qualifier.map(str::to_owned),
                binding: binding.map(|it| self.position(it)),
                function: function.map(|it| it.name.clone()),
                owner: around
                    .find(|it| is_type(it))
                    .and_then(|it| bare(&it.name))
                    .map(str::to_owned),
            })
        };
        paths.iter().filter_map(describe).collect()
    }

    /// Where the file says that `name` comes from.
    pub fn import(&self, name: &str) -> Option<Import> {
        self.paths_to(name).find_map(|(at, path)| {
            let (&node, above) = path.split_last()?;
            context::import(node, above, self.text, at)
        })
    }

    /// Each place of this name, with the nodes from the root down to it.
    fn paths_to<'s>(&'s self, name: &'s str) -> impl Iterator<Item = (Position, Vec<Node<'s>>)> {
        let is_whole = |at: &usize| {
            !self.text[..*at].ends_with(is_in_word)
                && !self.text[at + name.len()..].starts_with(is_in_word)
        };
        let starts = self.text.match_indices(name).map(|(at, _)| at).filter(is_whole);
        starts.take(MAX_USES).filter_map(|at| {
            let mut path = vec![self.tree.root_node()];
            let leaf = path[0].descendant_for_byte_range(at, at + name.len())?;
            while let Some(next) = path.last()?.child_with_descendant(leaf) {
                path.push(next);
            }
            if context::is_name(leaf) {
                return (path.last() == Some(&leaf)).then(|| (self.position(leaf), path));
            }
            let (before, after) = (&self.text[..at], &self.text[at + name.len()..]);
            let is_formatted = leaf.kind() == "string_content"
                && path.iter().any(|it| it.kind() == "token_tree")
                && before.ends_with('{')
                && after.starts_with(['}', ':']);
            // A component's markup is outside the script that is parsed.
            let is_in_markup = leaf == path[0];
            (is_formatted || is_in_markup).then(|| {
                let column = utf16_len(before.rsplit('\n').next().unwrap_or_default()) + 1;
                (Position { line: before.matches('\n').count() as u32 + 1, column }, path)
            })
        })
    }

    /// Visits each node with those above it, without recursion.
    fn visit<'s>(&'s self, mut each: impl FnMut(Node<'s>, &[Node<'s>])) {
        let (mut cursor, mut above) = (self.tree.walk(), Vec::new());
        loop {
            let node = cursor.node();
            each(node, &above);
            if cursor.goto_first_child() {
                above.push(node);
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return;
                }
                above.pop();
            }
        }
    }

    fn source(&self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    fn position(&self, node: Node) -> Position {
        let (point, at) = (node.start_position(), node.start_byte());
        let before = self.text.get(at.saturating_sub(point.column)..at).unwrap_or_default();
        Position { line: point.row as u32 + 1, column: utf16_len(before) + 1 }
    }
}

fn is_type(symbol: &model::Symbol) -> bool {
    matches!(symbol.kind, SymbolKind::Type | SymbolKind::Implementation)
}

/// A type's name without its path and its parameters.
fn bare(name: &str) -> Option<&str> {
    words(name.split(['<', '[']).next()?).last()
}
