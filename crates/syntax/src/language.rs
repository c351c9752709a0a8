//! The grammars, and which file names and fence labels choose them.

use std::sync::OnceLock;

use model::{RelPath, TokenClass};
use tree_sitter::Query;

pub(crate) struct Language {
    /// Extensions, whole file names and fence labels, in lower case.
    names: &'static str,
    grammar: fn() -> tree_sitter::Language,
    queries: &'static [&'static str],
    highlights: OnceLock<Option<Highlights>>,
    outlines: &'static [&'static str],
    outline: OnceLock<Option<Query>>,
}

pub(crate) struct Highlights {
    pub(crate) query: Query,
    /// What each of the query's captures paints.
    pub(crate) paints: Vec<Option<Paint>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Paint {
    /// Its precedence: where captures name the same text, the highest rank wins.
    pub(crate) rank: usize,
    /// The colour. None takes the surrounding colour off again, as for code inside a string.
    pub(crate) class: Option<TokenClass>,
}

/// Capture names from the least telling to the most. The grammars disagree on whether their first
/// or their last pattern should win, so pattern order decides nothing.
const CAPTURES: &[(&str, Option<TokenClass>)] = &[
    ("embedded", None),
    ("punctuation", Some(TokenClass::Punctuation)),
    ("delimiter", Some(TokenClass::Punctuation)),
    ("operator", Some(TokenClass::Operator)),
    ("string", Some(TokenClass::String)),
    ("number", Some(TokenClass::Number)),
    ("field", Some(TokenClass::Property)),
    ("property", Some(TokenClass::Property)),
    ("string.special.key", Some(TokenClass::Property)),
    ("label", Some(TokenClass::Attribute)),
    ("module", Some(TokenClass::Type)),
    ("namespace", Some(TokenClass::Type)),
    ("constructor", Some(TokenClass::Type)),
    ("type", Some(TokenClass::Type)),
    ("boolean", Some(TokenClass::Constant)),
    ("constant", Some(TokenClass::Constant)),
    ("escape", Some(TokenClass::Constant)),
    ("string.escape", Some(TokenClass::Constant)),
    ("function", Some(TokenClass::Function)),
    ("attribute", Some(TokenClass::Attribute)),
    ("tag", Some(TokenClass::Tag)),
    ("variable.builtin", Some(TokenClass::Keyword)),
    ("type.qualifier", Some(TokenClass::Keyword)),
    ("conditional", Some(TokenClass::Keyword)),
    ("keyword", Some(TokenClass::Keyword)),
    ("comment", Some(TokenClass::Comment)),
];

macro_rules! languages {
    ($($names:literal => $grammar:expr, [$($query:expr),+], [$($outline:literal),+];)*) => {
        [$(Language {
            names: $names,
            grammar: || $grammar.into(),
            queries: &[$($query),+],
            highlights: OnceLock::new(),
            outlines: &[$(include_str!(concat!("../outlines/", $outline, ".scm"))),+],
            outline: OnceLock::new(),
        }),*]
    };
}

const JAVASCRIPT: &str = tree_sitter_javascript::HIGHLIGHT_QUERY;
const JSX: &str = tree_sitter_javascript::JSX_HIGHLIGHT_QUERY;
const TYPESCRIPT: &str = tree_sitter_typescript::HIGHLIGHTS_QUERY;
const C: &str = tree_sitter_c::HIGHLIGHT_QUERY;

static LANGUAGES: [Language; 24] = languages! {
    "sh bash zsh shell bashrc zshrc envrc" =>
        tree_sitter_bash::LANGUAGE, [tree_sitter_bash::HIGHLIGHT_QUERY], ["bash"];
    "c" => tree_sitter_c::LANGUAGE, [C], ["c"];
    "cs csharp c#" =>
        tree_sitter_c_sharp::LANGUAGE, [tree_sitter_c_sharp::HIGHLIGHTS_QUERY], ["csharp"];
    "cpp cc cxx c++ h hh hpp hxx" =>
        tree_sitter_cpp::LANGUAGE, [C, tree_sitter_cpp::HIGHLIGHT_QUERY], ["c", "cpp"];
    "css" => tree_sitter_css::LANGUAGE, [tree_sitter_css::HIGHLIGHTS_QUERY], ["css"];
    "dockerfile containerfile docker" => tree_sitter_containerfile::LANGUAGE,
        [tree_sitter_containerfile::HIGHLIGHTS_QUERY], ["dockerfile"];
    "go golang" => tree_sitter_go::LANGUAGE, [tree_sitter_go::HIGHLIGHTS_QUERY], ["go"];
    "html htm svg xml" =>
        tree_sitter_html::LANGUAGE, [tree_sitter_html::HIGHLIGHTS_QUERY], ["html"];
    "java" => tree_sitter_java::LANGUAGE, [tree_sitter_java::HIGHLIGHTS_QUERY], ["java"];
    "js jsx mjs cjs javascript" =>
        tree_sitter_javascript::LANGUAGE, [JAVASCRIPT, JSX], ["javascript", "javascript-fields"];
    "json jsonc jsonl ipynb" =>
        tree_sitter_json::LANGUAGE, [tree_sitter_json::HIGHLIGHTS_QUERY], ["json"];
    "kt kts kotlin" =>
        tree_sitter_kotlin_ng::LANGUAGE, [include_str!("../highlights/kotlin.scm")], ["kotlin"];
    "php phtml" => tree_sitter_php::LANGUAGE_PHP, [tree_sitter_php::HIGHLIGHTS_QUERY], ["php"];
    "py pyi python" =>
        tree_sitter_python::LANGUAGE, [tree_sitter_python::HIGHLIGHTS_QUERY], ["python"];
    "rb ruby rake gemspec gemfile rakefile" =>
        tree_sitter_ruby::LANGUAGE, [tree_sitter_ruby::HIGHLIGHTS_QUERY], ["ruby"];
    "rs rust" => tree_sitter_rust::LANGUAGE, [tree_sitter_rust::HIGHLIGHTS_QUERY], ["rust"];
    "sql psql pgsql mysql" => arborium_sql::language(),
        [arborium_sql::HIGHLIGHTS_QUERY, include_str!("../highlights/sql.scm")], ["sql"];
    "swift" => tree_sitter_swift::LANGUAGE, [tree_sitter_swift::HIGHLIGHTS_QUERY], ["swift"];
    "tf tfvars hcl terraform" =>
        tree_sitter_hcl::LANGUAGE, [include_str!("../highlights/terraform.scm")], ["terraform"];
    "toml cargo.lock poetry.lock uv.lock" =>
        tree_sitter_toml_ng::LANGUAGE, [tree_sitter_toml_ng::HIGHLIGHTS_QUERY], ["toml"];
    "ts mts cts typescript" => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        [JAVASCRIPT, TYPESCRIPT], ["javascript", "typescript"];
    "tsx" => tree_sitter_typescript::LANGUAGE_TSX,
        [JAVASCRIPT, JSX, TYPESCRIPT], ["javascript", "typescript"];
    "vue svelte" => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        [JAVASCRIPT, TYPESCRIPT], ["javascript", "typescript"];
    "yaml yml" => tree_sitter_yaml::LANGUAGE, [tree_sitter_yaml::HIGHLIGHTS_QUERY], ["yaml"];
};

impl Language {
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        LANGUAGES
            .iter()
            .find(|language| language.names.split(' ').any(|own| own.eq_ignore_ascii_case(name)))
    }

    pub(crate) fn of(path: &RelPath) -> Option<&'static Self> {
        let path = path.to_string();
        let name = path.rsplit('/').next()?;
        let variant_of = || name.split_once('.').map(|it| it.0).filter(|it| *it == "Dockerfile");
        Self::named(name)
            .or_else(|| Self::named(name.rsplit_once('.')?.1))
            .or_else(|| Self::named(variant_of()?))
    }

    /// Whether its files are markup, and its grammar is for their `<script>` elements.
    pub(crate) fn is_component(&self) -> bool {
        self.names.starts_with("vue")
    }

    /// The same for all languages that can use each other's names.
    pub(crate) fn family(&self) -> &'static str {
        match self.names.split(' ').next().unwrap_or_default() {
            "ts" | "tsx" | "vue" => "js",
            "cpp" => "c",
            "kt" => "java",
            own => own,
        }
    }

    pub(crate) fn grammar(&self) -> tree_sitter::Language {
        (self.grammar)()
    }

    /// The highlight query, compiled on first use: the largest take a tenth of a second.
    pub(crate) fn highlights(&self) -> Option<&Highlights> {
        self.highlights.get_or_init(|| self.compile()).as_ref()
    }

    pub(crate) fn is_loaded(&self) -> bool {
        self.highlights.get().is_some()
    }

    pub(crate) fn outline(&self) -> Option<&Query> {
        self.outline.get_or_init(|| self.compile_outline().ok()).as_ref()
    }

    pub(crate) fn has_functions(&self) -> bool {
        self.outlines.iter().any(|query| query.contains("@function") || query.contains("@method"))
    }

    fn compile_outline(&self) -> Result<Query, tree_sitter::QueryError> {
        Query::new(&self.grammar(), &self.outlines.join("\n"))
    }

    fn compile(&self) -> Option<Highlights> {
        let mut query = Query::new(&self.grammar(), &self.queries.join("\n")).ok()?;
        for pattern in 0..query.pattern_count() {
            // These ask whether a name is a local variable, which takes scope analysis.
            if !query.property_predicates(pattern).is_empty() {
                query.disable_pattern(pattern);
            }
        }
        let paints = query.capture_names().iter().map(|name| paint(name)).collect();
        Some(Highlights { query, paints })
    }
}

/// What a capture paints. `function.method` paints as `function` unless it is listed itself.
fn paint(capture: &str) -> Option<Paint> {
    match CAPTURES.iter().position(|(name, _)| *name == capture) {
        Some(rank) => Some(Paint { rank, class: CAPTURES[rank].1 }),
        None => paint(capture.rsplit_once('.')?.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_highlight_query_fits_its_grammar() {
        let broken = LANGUAGES.iter().filter(|it| it.highlights().is_none());
        assert_eq!(broken.map(|it| it.names).collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn every_outline_query_fits_its_grammar() {
        let fault =
            |one: &Language| Some(format!("{}: {}", one.names, one.compile_outline().err()?));
        assert_eq!(LANGUAGES.iter().filter_map(fault).collect::<Vec<_>>(), [""; 0]);
    }
}
