//! Adds servers to config.toml, from a form or from pi. Nothing there is overwritten. It all blocks.

use std::collections::BTreeMap;
use std::path::PathBuf;

use mcp::{Entry, ServerSpec, Vault};
use model::{Error, ErrorCode, Result};
use process::Environment;
use protocol::{AddMcpServer, McpImported, McpNotImported};

use crate::settings::ConfigEdit;

pub(super) fn unknown(name: &str) -> Error {
    Error::not_found(format!("There is no MCP server named {name:?}."))
        .hint("Settings > MCP servers lists them.")
}

pub(super) fn entry(edit: &ConfigEdit, name: &str) -> Result<()> {
    edit.config.mcp.get(name).map(drop).ok_or_else(|| unknown(name))
}

pub(super) fn add(vault: &Vault, edit: &mut ConfigEdit, new: AddMcpServer) -> Result<()> {
    let (target, values) = (new.target.trim(), new.values.unwrap_or_default());
    let mut spec = ServerSpec::default();
    if target.split_whitespace().next().is_some_and(|first| first.contains("://")) {
        (spec.url, spec.headers) = (Some(target.to_owned()), pairs(&values, ':', "Name: value")?);
    } else {
        // A backslash there parts folders, and escapes nothing.
        let line = if cfg!(windows) { target.replace('\\', "/") } else { target.to_owned() };
        let words = shell_words::split(&line).map_err(|why| {
            Error::invalid(format!("The command has a {why}.")).hint("Check its quotes.")
        })?;
        let mut words = words.into_iter();
        (spec.command, spec.args) = (words.next(), words.collect());
        spec.env = pairs(&values, '=', "NAME=value")?;
    }
    save(vault, edit, new.name.trim(), spec)
}

/// Parses one pair a line. A wrong line is not quoted, since it may be a secret.
fn pairs(lines: &str, between: char, shape: &str) -> Result<BTreeMap<String, String>> {
    let filled = lines.lines().enumerate().filter(|(_, line)| !line.trim().is_empty());
    let pair = |(index, line): (usize, &str)| {
        let parts = line.split_once(between).map(|(name, value)| (name.trim(), value.trim()));
        let is_word = |name: &str| !name.is_empty() && name.bytes().all(|it| it.is_ascii_graphic());
        let (name, value) = parts.filter(|(name, _)| is_word(name)).ok_or_else(|| {
            Error::invalid(format!("Line {} is not of the form `{shape}`.", index + 1))
                .hint("Write one on each line.")
        })?;
        Ok((name.to_owned(), value.to_owned()))
    };
    filled.map(pair).collect()
}

fn save(vault: &Vault, edit: &mut ConfigEdit, name: &str, mut spec: ServerSpec) -> Result<()> {
    mcp::check_name(name).and_then(|()| spec.check()).map_err(Error::invalid)?;
    if entry(edit, name).is_ok() {
        return Err(Error::invalid(format!("config.toml has a server named {name:?} already.")));
    }
    vault.take_secrets(name, &mut spec).map_err(|why| {
        why.hint(
            "Signalbox never writes a secret to a file. Export it, and write `${NAME}` in its \
             place; or start or unlock a keychain.",
        )
    })?;
    edit.add_server(name, &spec)
}

fn pi_file(environment: &Environment) -> Option<PathBuf> {
    let variable = |name: &str| environment.text(name);
    Some(providers::pi_root(&variable)?.join("mcp.json")).filter(|file| file.is_file())
}

/// pi's file, if it has servers that are not `known`. A broken one counts too: the import says
/// what is wrong with it.
pub(super) fn pi_file_to_import(environment: &Environment, known: &[String]) -> Option<String> {
    let file = pi_file(environment)?;
    let is_known = |entry: &Entry| known.contains(&entry.name);
    let all_known = mcp::read_file(&file).is_ok_and(|entries| entries.iter().all(is_known));
    (!all_known).then(|| file.display().to_string())
}

pub(super) fn import(
    vault: &Vault,
    edit: &mut ConfigEdit,
    environment: &Environment,
) -> Result<McpImported> {
    let file = pi_file(environment).ok_or_else(|| {
        Error::not_found("There is no mcp.json in ~/.pi/agent.")
            .hint("If pi's set-up is elsewhere, set PI_CODING_AGENT_DIR to that folder.")
    })?;
    let entries = mcp::read_file(&file).map_err(|(line, message)| {
        Error::new(ErrorCode::Config, format!("{}, line {line}: {message}", file.display()))
            .hint("Fix the file and import again.")
    })?;
    let mut imported = McpImported::default();
    for Entry { name, spec, .. } in entries {
        let saved = spec.and_then(|spec| {
            let mut values =
                spec.env.values().chain(spec.headers.values()).chain(spec.oauth.values());
            if values.any(|value| value.starts_with('!')) {
                return Err(
                    "A value of its comes from a command, which an import does not run.".into()
                );
            }
            save(vault, edit, &name, spec).map_err(|why| why.to_string())
        });
        match saved {
            Ok(()) => imported.servers.push(name),
            Err(reason) => imported.skipped.push(McpNotImported { name, reason }),
        }
    }
    Ok(imported)
}
