//! The paths that an answer mentions, as links.

use std::sync::LazyLock;

use model::{Node, RelPath};
use regex::Regex;

use crate::language::Language;
use crate::markdown::{is_markdown, plain};

static PATH: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let name = r"[\p{L}\p{N}_.@+-]";
    Regex::new(&format!(
        r"(/?(?:{name}+/)*{name}*\.[A-Za-z][A-Za-z0-9]*)(?::(\d+)(?::(\d+)|-\d+)?)?"
    ))
    .ok()
});

/// The file that all of `text` names, with its line as an anchor. `a.b` alone may be any code, so it
/// takes a folder or a line, and an ending that is known or both.
pub(crate) fn place(text: &str) -> Option<(RelPath, Option<String>)> {
    let found = PATH.as_ref()?.captures(text).filter(|it| it[0].len() == text.len())?;
    let written = &found[1];
    let path = RelPath::parse(written.strip_prefix("./").unwrap_or(written)).ok()?;
    let anchor = found.get(2).map(|line| match found.get(3) {
        Some(column) => format!("L{}C{}", line.as_str(), column.as_str()),
        None => format!("L{}", line.as_str()),
    });
    let signs = [
        written.contains('/'),
        anchor.is_some(),
        Language::of(&path).is_some() || is_markdown(&path),
    ];
    (signs.iter().filter(|it| **it).count() >= 2 && !written.starts_with('/'))
        .then_some((path, anchor))
}

/// A text with a link at each path, or code that is one as a link.
pub(crate) fn linked(node: Node) -> Vec<Node> {
    let link = |(path, anchor), child| Node::FileLink { path, anchor, children: vec![child] };
    match &node {
        Node::Code { text } => match place(text) {
            Some(place) => vec![link(place, node)],
            None => vec![node],
        },
        Node::Text { text } if text.contains(['/', ':']) => {
            let (mut nodes, mut done) = (Vec::new(), 0);
            for found in PATH.iter().flat_map(|it| it.find_iter(text)) {
                let Some(place) = place(found.as_str()) else { continue };
                nodes.extend((done < found.start()).then(|| plain(&text[done..found.start()])));
                nodes.push(link(place, plain(found.as_str())));
                done = found.end();
            }
            nodes.extend((done < text.len()).then(|| plain(&text[done..])));
            nodes
        }
        _ => vec![node],
    }
}
