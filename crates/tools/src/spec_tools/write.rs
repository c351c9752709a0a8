use std::collections::{BTreeMap, HashSet};

use model::ToolOutput;
use serde::Deserialize;
use serde_json::{Map, Value};
use specs::{Change, Edit, Graph, Index, Spec};

use super::{listed, said};
use crate::batch::Batch;
use crate::scope::Scope;

#[derive(Deserialize)]
pub(super) struct Create {
    path: String,
    id: String,
    #[serde(rename = "type")]
    kind: String,
    title: String,
    #[serde(alias = "content")]
    body: Option<String>,
    #[serde(flatten)]
    optional: Map<String, Value>,
}

pub(super) fn create(index: &Index, scope: &Scope, create: Create) -> Result<ToolOutput, String> {
    let (Create { path, id, kind, title, body, optional }, graph) = (create, index.graph());
    refuse_taken(&graph, &id)?;
    let within = scope.writable(&path)?.path;
    let within = within.ok_or_else(|| format!("{path} is outside the workspace."))?;
    if let Some(why) = index.would_miss(&within) {
        return Err(format!("{path} {why}, so it would not be found as a spec. Choose another."));
    }
    let required = [("id", id), ("type", kind), ("title", title.clone())];
    let mut edits: Vec<_> = required.map(|(key, it)| edit(key, Change::Set(it))).into();
    for (key, value) in optional {
        if !(value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty)) {
            edits.push(setting(&key, value)?);
        }
    }
    let mut batch = Batch::new(scope);
    let file = batch.file(&path)?;
    if file.after.is_some() {
        return Err(format!("{path} exists already. Edit it, or choose another path."));
    }
    file.after = Some(specs::new_spec(&edits, &title, &body.unwrap_or_default()).map_err(said)?);
    commit(index, &graph, batch)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Update {
    id: String,
    set: Option<Map<String, Value>>,
    remove: Option<Value>,
    add_list: Option<BTreeMap<String, Value>>,
    remove_list: Option<BTreeMap<String, Value>>,
}

pub(super) fn update(index: &Index, scope: &Scope, update: Update) -> Result<ToolOutput, String> {
    let graph = index.graph();
    let spec = the_only(&graph, &update.id)?;
    let removed = texts("remove", update.remove.unwrap_or_default())?;
    let mut edits: Vec<_> = removed.iter().map(|key| edit(key, Change::Remove)).collect();
    for (key, value) in update.set.unwrap_or_default() {
        let setting = setting(&key, value)?;
        if let ("id", Change::Set(id)) = (key.as_str(), &setting.change)
            && *id != spec.id
        {
            refuse_taken(&graph, id)?;
        }
        edits.push(setting);
    }
    let add: fn(String) -> Change = Change::Add;
    for (lists, change) in [(update.add_list, add), (update.remove_list, Change::Drop)] {
        for (key, values) in lists.unwrap_or_default() {
            edits.extend(texts(&key, values)?.into_iter().map(|it| edit(&key, change(it))));
        }
    }
    if edits.is_empty() {
        return Err("Give `set`, `remove`, `addList` or `removeList`.".to_owned());
    }
    let (mut batch, path) = (Batch::new(scope), spec.path.to_string());
    let file = batch.file(&path)?;
    let edited = Edit::apply(&edits, file.text(&path)?);
    file.after = Some(edited.map_err(|why| format!("{path} was not changed. {why}"))?);
    commit(index, &graph, batch)
}

pub(super) fn delete(index: &Index, scope: &Scope, id: &str) -> Result<ToolOutput, String> {
    let (graph, mut batch) = (index.graph(), Batch::new(scope));
    let spec = the_only(&graph, id)?;
    batch.entry(&spec.path.to_string())?.after = None;
    commit(index, &graph, batch)
}

/// Writes, and names the problems that are new.
fn commit(index: &Index, before: &Graph, batch: Batch) -> Result<ToolOutput, String> {
    let mut output = batch.commit()?;
    let known: HashSet<_> = before.problems().iter().map(|it| (&it.path, &it.message)).collect();
    let after = index.graph();
    let new =
        listed(after.problems().iter().filter(|it| !known.contains(&(&it.path, &it.message))));
    if !new.is_empty() {
        output.text += &format!("\nNew problems, such as links left dangling:\n{new}");
    }
    Ok(output)
}

fn the_only<'a>(graph: &'a Graph, id: &str) -> Result<&'a Spec, String> {
    let spec = graph.require(id).map_err(said)?;
    match graph.specs().find(|other| other.id == spec.id && other.path != spec.path) {
        Some(twin) => Err(format!(
            "Both {} and {} have the id `{id}`. Rename one with an ordinary edit first.",
            spec.path, twin.path
        )),
        None => Ok(spec),
    }
}

fn refuse_taken(graph: &Graph, id: &str) -> Result<(), String> {
    match graph.named(id.trim()) {
        Some(other) => Err(format!("The id `{id}` is taken by {}. Choose another.", other.path)),
        None => Ok(()),
    }
}

fn edit(key: &str, change: Change) -> Edit {
    Edit { key: key.to_owned(), change }
}

fn setting(key: &str, value: Value) -> Result<Edit, String> {
    Ok(edit(
        key,
        match value {
            Value::Null => Change::Remove,
            Value::Array(_) => Change::SetList(texts(key, value)?),
            _ => Change::Set(texts(key, value)?.concat()),
        },
    ))
}

/// A field's value as a list of strings. A scalar counts as a list of one.
fn texts(key: &str, value: Value) -> Result<Vec<String>, String> {
    let text = |value| match value {
        Value::String(text) => Ok(text),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        _ => Err(format!("`{key}` takes text, or a list of texts.")),
    };
    match value {
        Value::Null => Ok(Vec::new()),
        Value::Array(values) => values.into_iter().map(text).collect(),
        one => Ok(vec![text(one)?]),
    }
}
