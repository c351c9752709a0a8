//! Keeps the host's folders in order: each imports only those before it, and none is in a cycle.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use proc_macro2::{TokenStream, TokenTree};

const OWNERS: &[&str] = &[
    "core",
    "workspace",
    "settings",
    "models",
    "code",
    "specs",
    "exec",
    "navigation",
    "chat",
    "checks",
    "review",
    "history",
    "landing",
    "forge",
    "workflow",
    "views",
    "rpc",
];

/// A file's path below `src`, with `/`, and its text.
type Source = (String, String);
/// A module's or an item's path from the crate's root.
type ItemPath = Vec<String>;

pub(super) fn sources(folder: &Path) -> Result<Vec<Source>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if path.is_dir() {
            found.extend(
                sources(&path)?.into_iter().map(|(file, text)| (format!("{name}/{file}"), text)),
            );
        } else if name.ends_with(".rs") {
            found.push((name, fs::read_to_string(&path)?));
        }
    }
    Ok(found)
}

pub(super) fn problems(sources: &[Source]) -> Result<Vec<String>> {
    let folders: BTreeSet<ItemPath> = sources
        .iter()
        .filter(|(file, _)| file.ends_with("/mod.rs"))
        .map(|(file, _)| module_of(file))
        .collect();
    let rank = |name: &str| OWNERS.iter().position(|owner| *owner == name);
    let (mut problems, mut edges) = (BTreeSet::new(), BTreeSet::new());
    for (file, text) in sources.iter().filter(|(file, _)| file != "lib.rs") {
        let module = module_of(file);
        let Some(own) = rank(&module[0]) else {
            problems.insert(format!("host/src/{file} has no place among the owners."));
            continue;
        };
        let tokens = text.parse().map_err(|why| anyhow!("{why}")).with_context(|| file.clone())?;
        for target in references(tokens, &module) {
            // What is at the root, such as `Host`, holds every owner, so it ranks with the last.
            if rank(&target[0]).unwrap_or(OWNERS.len() - 1) > own {
                problems.insert(format!("host/src/{file} must not use {}.", target[0]));
            }
            let shared = module.iter().zip(&target).take_while(|(a, b)| a == b).count();
            if let Some(edge) = module.get(..=shared).zip(target.get(..=shared))
                && shared > 0
                && folders.contains(edge.0)
                && folders.contains(edge.1)
            {
                edges.insert((edge.0.join("/"), edge.1.join("/")));
            }
        }
    }
    let cycles = in_cycles(edges).into_iter();
    problems.extend(cycles.map(|(from, to)| format!("host/src/{from} uses {to} in a cycle.")));
    Ok(problems.into_iter().collect())
}

fn module_of(file: &str) -> ItemPath {
    file.trim_end_matches(".rs").trim_end_matches("/mod").split('/').map(String::from).collect()
}

/// The paths in a module's code that start with `crate` or `super`, from the crate's root.
fn references(tokens: TokenStream, module: &[String]) -> Vec<ItemPath> {
    let (tokens, mut found): (Vec<_>, _) = (tokens.into_iter().collect(), Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        match (&tokens[..index], token) {
            ([.., TokenTree::Ident(keyword), TokenTree::Ident(name)], TokenTree::Group(body))
                if keyword == "mod" =>
            {
                found.extend(references(body.stream(), &[module, &[name.to_string()]].concat()));
            }
            (_, TokenTree::Group(group)) => found.extend(references(group.stream(), module)),
            // The second `super` of `super::super`, which is followed from the first.
            ([.., TokenTree::Ident(first), TokenTree::Punct(_), TokenTree::Punct(_)], _)
                if first == "super" => {}
            (_, TokenTree::Ident(name))
                if (name == "crate" || name == "super") && index + 1 < tokens.len() =>
            {
                found.extend(follow(&tokens[index..], module.to_vec()));
            }
            _ => {}
        }
    }
    found.retain(|path| !path.is_empty());
    found
}

/// Where a path leads that starts in `at`. A list in braces leads to several places.
fn follow(tokens: &[TokenTree], mut at: ItemPath) -> Vec<ItemPath> {
    let is =
        |token: &TokenTree, mark| matches!(token, TokenTree::Punct(it) if it.as_char() == mark);
    match tokens {
        [TokenTree::Ident(name), rest @ ..] => {
            match name.to_string().as_str() {
                "crate" => at.clear(),
                "super" => drop(at.pop()),
                "self" => {}
                name => at.push(name.to_owned()),
            }
            match rest {
                [first, second, rest @ ..] if is(first, ':') && is(second, ':') => follow(rest, at),
                _ => vec![at],
            }
        }
        [TokenTree::Group(list), ..] => {
            let items: Vec<_> = list.stream().into_iter().collect();
            items.split(|token| is(token, ',')).flat_map(|item| follow(item, at.clone())).collect()
        }
        _ => vec![at],
    }
}

/// The edges that are left once every one with a loose end has been taken away.
fn in_cycles(mut edges: BTreeSet<(String, String)>) -> BTreeSet<(String, String)> {
    loop {
        let all = edges.clone();
        edges.retain(|(from, to)| {
            all.iter().any(|it| it.1 == *from) && all.iter().any(|it| it.0 == *to)
        });
        if edges == all {
            return edges;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(files: &[(&str, &str)]) -> Vec<String> {
        let sources: Vec<_> =
            files.iter().map(|(file, text)| (file.to_string(), text.to_string())).collect();
        problems(&sources).unwrap()
    }

    #[test]
    fn an_owner_that_uses_a_later_one_is_named_however_the_path_is_written() {
        for text in [
            "use crate::chat::Chats;",
            "use crate::{core::Core, chat::{self, Chats}};",
            "fn f() { dbg!(crate::chat::f()); }",
            "use super::super::chat::Chats;",
            "mod tests { use super::super::super::chat::*; }",
        ] {
            assert_eq!(
                check(&[("exec/jobs.rs", text)]),
                ["host/src/exec/jobs.rs must not use chat."],
                "{text}"
            );
        }
        assert_eq!(
            check(&[("views/mod.rs", "use crate::Host;")]),
            ["host/src/views/mod.rs must not use Host."]
        );
        assert_eq!(
            check(&[("extra.rs", "")]),
            ["host/src/extra.rs has no place among the owners."]
        );
    }

    #[test]
    fn earlier_owners_comments_and_strings_are_no_problem() {
        let text = "use crate::core::Core; // crate::chat\n pub(super) const A: &str = \"crate::rpc\";\n\
                    mod tests { use super::*; }";
        assert_eq!(check(&[("exec/mod.rs", text), ("rpc/mod.rs", "use crate::Host;")]), [""; 0]);
    }

    #[test]
    fn a_cycle_between_the_folders_of_one_owner_is_named() {
        let mut files = vec![
            ("exec/mcp/mod.rs", "use crate::exec::scripts::A;"),
            ("exec/terminals/mod.rs", "use super::mcp::B;"),
            ("exec/scripts/mod.rs", ""),
        ];
        assert_eq!(check(&files), [""; 0]);

        files.push(("exec/scripts/run.rs", "use super::super::mcp::B;"));

        assert_eq!(
            check(&files),
            [
                "host/src/exec/mcp uses exec/scripts in a cycle.",
                "host/src/exec/scripts uses exec/mcp in a cycle."
            ]
        );
    }
}
