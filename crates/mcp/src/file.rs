//! An `mcp.json`, as repositories and pi keep them.

use std::path::Path;

use serde_json::Value;

use crate::ServerSpec;

const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_SERVERS: usize = 64;
const MAX_NAME_LENGTH: usize = 100;

pub struct Entry {
    pub name: String,
    /// The whole entry as text, the same however it is laid out. It may hold secrets.
    pub canonical: String,
    /// The entry's line in the file, from 1.
    pub line: u32,
    /// The parsed entry, or a sentence on what is wrong with it.
    pub spec: Result<ServerSpec, String>,
}

pub fn check_name(name: &str) -> Result<(), String> {
    if name.trim().is_empty() || name.len() > MAX_NAME_LENGTH || name.contains(char::is_control) {
        return Err(format!("Its name must be 1 to {MAX_NAME_LENGTH} bytes of plain text."));
    }
    Ok(())
}

/// Reads a table of servers by name. One that is broken spoils no other.
pub fn entries(table: &Value) -> Vec<Entry> {
    let named = table.as_object().into_iter().flatten().enumerate();
    let entry = |(index, (name, entry)): (usize, (&String, &Value))| {
        let mut canonical = entry.clone();
        canonical.sort_all_objects();
        let spec = if index >= MAX_SERVERS {
            Err(format!("A file can hold {MAX_SERVERS} servers. Remove some."))
        } else {
            check_name(name).and_then(|()| ServerSpec::parse(entry))
        };
        Entry { name: name.clone(), canonical: canonical.to_string(), line: 1, spec }
    };
    named.take(MAX_SERVERS + 1).map(entry).collect()
}

/// Reads a file's entries; a missing file has none. An error is a line and a sentence. It blocks.
pub fn read_file(path: &Path) -> Result<Vec<Entry>, (u32, String)> {
    let whole = |message: &str| (1, message.to_owned());
    match path.metadata() {
        Err(_) => return Ok(Vec::new()),
        Ok(about) if !about.is_file() => return Err(whole("This is not a file.")),
        Ok(about) if about.len() > MAX_FILE_BYTES => return Err(whole("This file is over 1 MiB.")),
        Ok(_) => {}
    }
    let bytes = std::fs::read(path).map_err(|why| (1, format!("Could not read it: {why}.")))?;
    let source = &*encoding_rs::UTF_8.decode(&bytes).0;
    // The parser's own words could quote a secret.
    let file: Value = jsonc_parser::parse_to_serde_value(source, &Default::default())
        .map_err(|why| (why.line_display() as u32, "This is not valid JSON.".to_owned()))?;
    let servers = [&file["mcpServers"], &file["servers"]].into_iter().find(|it| it.is_object());
    let is_empty = file.is_null() || file.as_object().is_some_and(|fields| fields.is_empty());
    if servers.is_none() && !is_empty {
        return Err(whole("It needs an object named `mcpServers`, with a field for each server."));
    }
    let mut entries = servers.map(entries).unwrap_or_default();
    for entry in &mut entries {
        let start = source.find(&Value::from(entry.name.as_str()).to_string()).unwrap_or(0);
        entry.line += source[..start].matches('\n').count() as u32;
    }
    Ok(entries)
}
