//! Local variables and parameters: where one is bound, and which of them a name means.

use std::cmp::Reverse;
use std::ops::Range;

use tree_sitter::Node;

use super::context::is_field;

pub(super) struct Binding<'t> {
    name: Node<'t>,
    scope: Range<usize>,
    /// The byte from which it can be named.
    from: usize,
    /// What it takes its value from, where the name still means what it did.
    source: Range<usize>,
}

/// The nodes that bind a name, each with the field that holds it, or none if any child does.
const BINDERS: &[(&str, &str)] = &[
    ("arrow_function", "parameter"),
    ("as_pattern_target", ""),
    ("block_parameters", ""),
    ("catch_clause", "parameter"),
    ("closure_parameters", ""),
    ("declaration", "declarator"),
    ("default_parameter", "name"),
    ("enhanced_for_statement", "name"),
    ("for_expression", "pattern"),
    ("for_in_clause", "left"),
    ("for_in_statement", "left"),
    ("for_statement", "left"),
    ("formal_parameter", "name"),
    ("formal_parameters", ""),
    ("lambda_parameters", ""),
    ("let_condition", "pattern"),
    ("let_declaration", "pattern"),
    ("mapped_type_clause", "name"),
    ("match_arm", "pattern"),
    ("method_parameters", ""),
    ("named_expression", "name"),
    ("optional_parameter", "pattern"),
    ("parameter", "name"),
    ("parameter", "pattern"),
    ("parameter_declaration", "declarator"),
    ("parameter_declaration", "name"),
    ("parameters", ""),
    ("property_declaration", "name"),
    ("range_clause", "left"),
    ("required_parameter", "pattern"),
    ("short_var_declaration", "left"),
    ("simple_parameter", "name"),
    ("type_parameter", "name"),
    ("typed_default_parameter", "name"),
    ("typed_parameter", ""),
    ("var_spec", "name"),
    ("variable_declaration", ""),
    ("variable_declarator", "name"),
];

/// The binding that the last node of a path makes, if it is a local one.
pub(super) fn binding<'t>(path: &[Node<'t>], is_python: bool, text: &str) -> Option<Binding<'t>> {
    let (&name, mut above) = path.split_last()?;
    let mut child = name;
    let binder = loop {
        let (&parent, rest) = above.split_last()?;
        above = rest;
        let holds = |field: &str| match field {
            "" => child.kind() != "type" && !child.kind().starts_with("type_"),
            field => is_field(parent, field, child),
        };
        if BINDERS.iter().any(|(kind, field)| parent.kind() == *kind && holds(field))
            || is_python && parent.kind() == "assignment" && holds("left")
        {
            break parent;
        }
        let is_pattern = parent.kind().ends_with("pattern")
            || matches!(
                parent.kind(),
                "pattern_list"
                    | "expression_list"
                    | "init_declarator"
                    | "pointer_declarator"
                    | "variable_name"
            );
        if !is_pattern
            || ["type", "key", "right", "value", "condition"]
                .iter()
                .any(|it| holds(it) && !(*it == "value" && parent.kind() == "pair_pattern"))
        {
            return None;
        }
        child = parent;
    };
    // In a pattern of Rust's, a capital begins a variant or a constant.
    let is_refutable = matches!(binder.kind(), "match_arm" | "let_condition" | "let_declaration");
    if is_refutable && text.get(name.byte_range())?.starts_with(char::is_uppercase)
        || name.kind() == "field_identifier"
    {
        return None;
    }
    let mut scopes = [&binder].into_iter().chain(above.iter().rev());
    let scope = scopes.find(|it| is_scope(it.kind(), is_python) || it.kind().contains("class"))?;
    let is_shadowing =
        matches!(binder.kind(), "let_declaration" | "let_condition" | "short_var_declaration");
    let from = match binder.child_by_field_name("value") {
        _ if is_shadowing => binder.end_byte(),
        Some(value) if binder.kind() == "for_expression" => value.end_byte(),
        _ => scope.start_byte(),
    };
    let is_local = !scope.kind().contains("class") || binder.kind() == "type_parameter";
    let field = |name| binder.child_by_field_name(name).map(|it| it.byte_range());
    let source = match binder.kind() {
        "for_in_clause" => field("right"),
        "default_parameter" | "typed_default_parameter" => field("value"),
        _ => None,
    };
    let otherwise =
        scope.child_by_field_name("alternative").filter(|_| binder.kind() == "let_condition");
    let scope = scope.start_byte()..otherwise.map_or(scope.end_byte(), |it| it.start_byte());
    is_local.then(|| Binding { name, scope, from, source: source.unwrap_or_default() })
}

/// Whether a name may be something else than a variable of that name which is in scope.
pub(super) fn is_doubtful(node: Node, above: &[Node], family: &str) -> bool {
    let Some(&parent) = above.last() else { return false };
    let is = |it: Option<Node>, mark: &str| it.is_some_and(|it| it.kind() == mark);
    match parent.kind() {
        // A macro's arguments are not parsed, so this may be a closure's parameter or a field.
        "token_tree" => [":", "|"].iter().any(|it| is(node.next_sibling(), it)),
        "literal_element" => is(parent.next_sibling(), ":"),
        "method_invocation" | "class_declaration" | "function_declaration" | "function_item" => {
            is_field(parent, "name", node)
        }
        kind => family == "php" && ![kind, node.kind()].contains(&"variable_name"),
    }
}

fn is_scope(kind: &str, is_python: bool) -> bool {
    let is_function = ["function", "method", "closure_expression", "comprehension", "constructor"]
        .iter()
        .any(|it| kind.contains(it))
        && !kind.ends_with("parameters")
        && kind != "function_declarator"
        || matches!(
            kind,
            "lambda"
                | "lambda_expression"
                | "lambda_literal"
                | "func_literal"
                | "generator_expression"
        );
    let is_block = kind.ends_with("block")
        || kind.ends_with("_item")
        || kind.ends_with("_case")
        || kind.starts_with("for_")
        || matches!(
            kind,
            "compound_statement"
                | "match_arm"
                | "if_expression"
                | "if_statement"
                | "while_expression"
                | "catch_clause"
                | "switch_body"
                | "type_alias_declaration"
                | "interface_declaration"
                | "enhanced_for_statement"
        );
    is_function || is_block && !is_python
}

/// The name in the binding that `node` means: the innermost, and the latest of those. In Python a
/// later one only assigns.
pub(super) fn resolve<'t>(
    node: Node<'t>,
    all: &[Binding<'t>],
    is_python: bool,
) -> Option<Node<'t>> {
    let at = node.start_byte();
    if !is_python && all.iter().any(|it| it.name == node) {
        return Some(node);
    }
    let visible =
        all.iter().filter(|it| it.scope.contains(&at) && it.from <= at && !it.source.contains(&at));
    let nearest =
        visible.min_by_key(|it| (it.scope.len(), Reverse(if is_python { 0 } else { it.from })));
    nearest.map(|it| it.name)
}
