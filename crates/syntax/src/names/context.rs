//! What the nodes around a name say of it.

use tree_sitter::Node;

use super::{Position, words};

/// How a name is used.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Plain,
    Type,
    /// After a dot.
    Member,
    /// After `::`.
    Scoped,
    /// A field that is set or matched, a keyword argument or an attribute of an element.
    Field,
    /// It stands for a field and a variable at once.
    Shorthand,
    Import,
}

impl Role {
    pub fn may_be_local(self) -> bool {
        matches!(self, Self::Plain | Self::Type | Self::Shorthand)
    }
}

/// Where a file takes a name from.
#[derive(Clone, Debug)]
pub struct Import {
    pub at: Position,
    /// What it is called there.
    pub name: String,
    /// The module, as it is written.
    pub source: String,
}

/// The nodes in which one name follows another thing.
const ACCESSES: &[&str] = &[
    "attribute",
    "call",
    "field_access",
    "field_expression",
    "member_access_expression",
    "member_call_expression",
    "member_expression",
    "method_invocation",
    "navigation_expression",
    "navigation_suffix",
    "nested_type_identifier",
    "qualified_identifier",
    "qualified_type",
    "scoped_call_expression",
    "scoped_identifier",
    "scoped_type_identifier",
    "selector_expression",
    "token_tree",
];

pub(super) fn is_name(node: Node) -> bool {
    let kind = node.kind();
    kind.contains("identifier") || matches!(kind, "name" | "constant" | "word" | "variable_name")
}

pub(super) fn is_field(parent: Node, field: &str, child: Node) -> bool {
    parent.children_by_field_name(field, &mut parent.walk()).any(|it| it == child)
}

fn source<'a>(node: Node, text: &'a str) -> &'a str {
    text.get(node.byte_range()).unwrap_or_default()
}

/// Whether a name declares a field, a property or a variant.
pub(super) fn is_member(node: Node, above: &[Node], text: &str) -> bool {
    let [.., outer, parent] = above else { return false };
    if node.child_count() > 0 || !is_name(node) {
        return false;
    }
    let holds = |field| is_field(*parent, field, node);
    match parent.kind() {
        "field_declaration" => holds("name") || holds("declarator"),
        "associated_type"
        | "enum_assignment"
        | "enum_body"
        | "enum_constant"
        | "enum_entry"
        | "enum_member_declaration"
        | "enum_variant"
        | "enumerator"
        | "property_declaration"
        | "property_signature"
        | "public_field_definition" => holds("name"),
        "field_definition" => holds("property"),
        "pair" => holds("key"),
        "object" => true,
        "variable_declarator" => outer.kind() == "field_declaration" && holds("name"),
        "assignment" => {
            holds("left")
                && above.iter().rev().nth(3).is_some_and(|it| it.kind() == "class_definition")
        }
        "attribute" => {
            holds("attribute")
                && is_field(*outer, "left", *parent)
                && source(*parent, text).starts_with("self.")
        }
        _ => false,
    }
}

pub(super) fn role<'a>(node: Node, above: &[Node], text: &'a str) -> (Role, Option<&'a str>) {
    let Some(&parent) = above.last() else { return (Role::Plain, None) };
    if above.iter().any(is_import) || parent.kind() == "export_specifier" {
        return (Role::Import, None);
    }
    let before = text.get(..node.start_byte()).unwrap_or_default().trim_end();
    let marks = [
        ("..", None),
        ("::", Some(Role::Scoped)),
        (".", Some(Role::Member)),
        ("->", Some(Role::Member)),
    ];
    let access = marks.iter().find_map(|(mark, role)| Some((before.strip_suffix(mark)?, *role)));
    if let Some((receiver, Some(role))) = access
        .filter(|_| ACCESSES.contains(&parent.kind()) && parent.start_byte() < node.start_byte())
    {
        return (role, last_name(receiver));
    }
    // What holds the field: a struct, an element or a call.
    let holder = || {
        let mut near = above.iter().rev().skip(1).take(2);
        let name = near.find_map(|it| {
            ["name", "type", "function"].into_iter().find_map(|field| it.child_by_field_name(field))
        });
        last_name(source(name?, text))
    };
    match (parent.kind(), node.kind()) {
        ("shorthand_field_initializer", _)
        | (_, "shorthand_field_identifier" | "shorthand_property_identifier") => {
            (Role::Shorthand, holder())
        }
        ("object_pattern", "shorthand_property_identifier_pattern") => {
            let whole = above.iter().rev().nth(1);
            let from = ["type", "value"].iter().find_map(|it| whole?.child_by_field_name(it));
            (Role::Shorthand, from.and_then(|it| last_name(source(it, text))))
        }
        ("field_initializer" | "field_pattern", "field_identifier")
        | ("jsx_attribute" | "pair" | "pair_pattern", "property_identifier") => {
            (Role::Field, holder())
        }
        ("keyword_argument", _) if is_field(parent, "name", node) => (Role::Field, holder()),
        (_, "field_identifier" | "property_identifier") => (Role::Field, None),
        (_, "type_identifier") => (Role::Type, None),
        _ => (Role::Plain, None),
    }
}

/// The name that an expression ends in, before any arguments and marks.
fn last_name(expression: &str) -> Option<&str> {
    let mut depth = 0_u32;
    let is_after = |it: char| {
        let was_inside = depth > 0;
        match it {
            ')' | ']' | '>' => depth += 1,
            '(' | '[' | '<' => depth = depth.saturating_sub(1),
            _ => {}
        }
        was_inside || !super::is_in_word(it)
    };
    let rest = expression.trim_end_matches(is_after);
    let start = rest.trim_end_matches(super::is_in_word).len();
    match &rest[start..] {
        "await" => last_name(&rest[..start]),
        name => words(name).next(),
    }
}

/// The call of which a name is the callee. In a macro, its arguments.
pub(super) fn call<'t>(node: Node<'t>, above: &[Node<'t>]) -> Option<Node<'t>> {
    if let Some(next) =
        node.next_sibling().filter(|_| above.last().is_some_and(|it| it.kind() == "token_tree"))
    {
        return (next.child(0)?.kind() == "(").then_some(next);
    }
    let mut callee = node;
    for &parent in above.iter().rev().take(3) {
        let kind = parent.kind();
        if [
            "call",
            "invocation",
            "jsx_opening",
            "jsx_self_closing",
            "new_expression",
            "object_creation",
        ]
        .iter()
        .any(|it| kind.contains(it))
            || kind == "command_name"
        {
            let fields = ["function", "method", "name", "macro", "constructor", "type"];
            let named = fields.into_iter().find_map(|it| parent.child_by_field_name(it));
            return (named.or(parent.child(0)) == Some(callee)).then_some(parent);
        } else if kind != "generic_function"
            && (!ACCESSES.contains(&kind) || parent.end_byte() != node.end_byte())
        {
            return None;
        }
        callee = parent;
    }
    None
}

/// The other name that an import gives to this one.
pub(super) fn alias<'t>(node: Node<'t>, above: &[Node<'t>]) -> Option<Node<'t>> {
    let near = above.iter().rev().take(2).filter(|_| above.iter().any(is_import));
    let mut renamings =
        near.filter(|it| it.child(0).is_some_and(|it| it.end_byte() == node.end_byte()));
    renamings.find_map(|it| it.child_by_field_name("alias"))
}

fn is_import(node: &Node) -> bool {
    let kind = node.kind();
    kind.starts_with("import") && kind != "import_clause"
        || matches!(kind, "use_declaration" | "using_directive" | "namespace_use_declaration")
        || kind == "export_statement" && node.child_by_field_name("source").is_some()
}

pub(super) fn import(node: Node, above: &[Node], text: &str, at: Position) -> Option<Import> {
    let place = above.iter().position(is_import)?;
    let (statement, parent) = (above[place], *above.last()?);
    let original = match is_field(parent, "alias", node) {
        true => ["name", "path"].into_iter().find_map(|it| parent.child_by_field_name(it))?,
        false => node,
    };
    let name = words(source(original, text)).last()?.to_owned();
    let module =
        ["source", "module_name"].into_iter().find_map(|it| statement.child_by_field_name(it));
    if let Some(module) = module {
        return Some(Import {
            at,
            name,
            source: source(module, text).trim_matches(['"', '\'']).to_owned(),
        });
    }
    // The paths of the lists around it, and then its own.
    let lists = above[place..].iter().filter(|it| it.kind() == "scoped_use_list");
    let mut parts: Vec<_> = lists
        .filter_map(|it| it.child_by_field_name("path"))
        .filter(|it| it.end_byte() < node.start_byte())
        .map(|it| source(it, text))
        .collect();
    let is_path = |it: &&Node| {
        matches!(
            it.kind(),
            "scoped_identifier" | "dotted_name" | "qualified_identifier" | "qualified_name"
        )
    };
    let own = above.iter().rev().take_while(is_path).last().unwrap_or(&original);
    parts.extend(
        text.get(own.start_byte()..original.end_byte()).and_then(|it| it.strip_suffix(&name)),
    );
    let source = parts.iter().flat_map(|it| words(it)).collect::<Vec<_>>().join("::");
    Some(Import { at, name, source })
}
