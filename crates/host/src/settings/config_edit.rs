//! Changes config.toml and keeps the rest as the person wrote it, comments above all.

use config::set;
use model::{Error, Result};
use providers::ProviderSpec;
use toml_edit::visit_mut::{self, VisitMut};
use toml_edit::{Decor, DocumentMut, Item, Table, TableLike, Value};

use super::{Config, ConfigFile, ForgeTable, SearchTable};

/// config.toml, open for a change.
pub(crate) struct ConfigEdit {
    /// The config as it was before this edit.
    pub config: Config,
    pub(super) document: DocumentMut,
}

impl ConfigFile {
    /// Changes the file. A broken one is refused untouched, and so is a change that fails.
    pub(crate) fn edit<T>(&self, change: impl FnOnce(&mut ConfigEdit) -> Result<T>) -> Result<T> {
        let _alone = self.writing.lock();
        let source = self.file.read()?;
        let config = self.parse(&source)?;
        let mut edit = ConfigEdit { config, document: source.parse().map_err(Error::internal)? };
        let before = edit.document.to_string();
        let outcome = change(&mut edit)?;
        let text = edit.document.to_string();
        if text != before {
            self.parse(&text)?;
            self.file.write(text)?;
        }
        Ok(outcome)
    }
}

impl ConfigEdit {
    pub(crate) fn set_default_model(&mut self, name: &str) {
        set(self.document.as_table_mut(), "default_model", name.into());
    }

    /// Sets what `spec` gives, and leaves the table's other fields alone, except `api_key_env`.
    pub(crate) fn save_provider(&mut self, id: &str, spec: &ProviderSpec) -> Result<()> {
        let fields = toml_edit::ser::to_document(spec).map_err(Error::internal)?;
        let provider = table(table(self.document.as_table_mut(), "providers")?, id)?;
        if spec.api_key_env.is_none() {
            provider.remove("api_key_env");
        }
        for (name, item) in fields.iter() {
            match (name, item.as_value()) {
                ("models", Some(Value::InlineTable(models))) => {
                    for (model, described) in models {
                        set(table(provider, "models")?, model, described.clone());
                    }
                }
                (_, Some(value)) => set(provider, name, value.clone()),
                (_, None) => {}
            }
        }
        Ok(())
    }

    /// Sets or removes a field in a provider's table, or in the table at `path` under it.
    pub(crate) fn set_provider_field(
        &mut self,
        id: &str,
        path: &[&str],
        name: &str,
        value: Option<Value>,
    ) -> Result<()> {
        let mut parent: &mut dyn TableLike = self.document.as_table_mut();
        for key in ["providers", id].iter().chain(path) {
            if value.is_none() && !parent.contains_key(key) {
                return Ok(());
            }
            parent = table(parent, key)?;
        }
        match value {
            Some(value) => set(parent, name, value),
            None => drop(parent.remove(name)),
        }
        Ok(())
    }

    pub(crate) fn add_server(&mut self, name: &str, spec: &mcp::ServerSpec) -> Result<()> {
        let fields = toml_edit::ser::to_document(spec).map_err(Error::internal)?;
        let server = table(table(self.document.as_table_mut(), "mcp")?, name)?;
        for (name, value) in fields.iter().filter_map(|(name, it)| Some((name, it.as_value()?))) {
            set(server, name, value.clone());
        }
        Ok(())
    }

    pub(crate) fn set_search(&mut self, choice: Option<SearchTable>) -> Result<()> {
        let Some(choice) = choice else {
            let removed = self.document.remove("search");
            self.keep_comments_of(removed);
            return Ok(());
        };
        let fields = toml_edit::ser::to_document(&choice).map_err(Error::internal)?;
        let search = table(self.document.as_table_mut(), "search")?;
        if choice.url.is_none() {
            search.remove("url");
        }
        for (name, value) in fields.iter().filter_map(|(name, it)| Some((name, it.as_value()?))) {
            set(search, name, value.clone());
        }
        Ok(())
    }

    /// Makes a forge's table say exactly this.
    pub(crate) fn set_forge(&mut self, host: &str, forge: &ForgeTable) -> Result<()> {
        let fields = toml_edit::ser::to_document(forge).map_err(Error::internal)?;
        let own = table(table(self.document.as_table_mut(), "forges")?, host)?;
        for name in ["kind", "api_url", "token_env"] {
            match fields.get(name).and_then(Item::as_value) {
                Some(value) => set(own, name, value.clone()),
                None => drop(own.remove(name)),
            }
        }
        Ok(())
    }

    pub(crate) fn enable_server(&mut self, name: &str, enabled: bool) -> Result<()> {
        let server = table(table(self.document.as_table_mut(), "mcp")?, name)?;
        set(server, "enabled", enabled.into());
        Ok(())
    }

    /// Names one of the person's variables in an agent's table.
    pub(crate) fn give_agent_variable(&mut self, agent: &str, variable: &str) -> Result<()> {
        let agent = table(table(self.document.as_table_mut(), "agents")?, agent)?;
        set(table(agent, "env")?, variable, format!("${{{variable}}}").into());
        Ok(())
    }

    /// Also forgets a default model of that provider.
    pub(crate) fn remove_provider(&mut self, id: &str) {
        self.remove_table("providers", id);
        self.forget_default_of(id);
    }

    pub(crate) fn remove_table(&mut self, parent: &str, name: &str) {
        let parent = self.document.get_mut(parent).and_then(Item::as_table_like_mut);
        let removed = parent.and_then(|parent| parent.remove(name));
        self.keep_comments_of(removed);
    }

    /// Comments above a table may be about more than it, such as the whole file, so they stay.
    fn keep_comments_of(&mut self, removed: Option<Item>) {
        if let Some(Item::Table(removed)) = removed {
            let mut next_table =
                NextTable { after: removed.position(), next: None, comments: None };
            next_table.visit_document_mut(&mut self.document);
            next_table.comments = Some(comments(removed.decor()));
            next_table.visit_document_mut(&mut self.document);
            if let Some(comments) = next_table.comments {
                let trailing = self.document.trailing().as_str().unwrap_or_default();
                self.document.set_trailing(format!("{comments}{trailing}"));
            }
        }
    }

    fn forget_default_of(&mut self, id: &str) {
        let default = self.config.default_model.as_deref().and_then(|name| name.split_once('/'));
        if default.is_some_and(|(provider, _)| provider.trim() == id)
            && let Some((key, _)) = self.document.remove_entry("default_model")
        {
            self.document.decor_mut().set_prefix(comments(key.leaf_decor()));
        }
    }
}

pub(super) fn comments(decor: &Decor) -> String {
    let above = decor.prefix().and_then(|prefix| prefix.as_str());
    above.filter(|above| above.contains('#')).unwrap_or_default().to_owned()
}

/// A visitor that first finds the table that follows a removed one, and on a second visit hands it
/// `comments`.
struct NextTable {
    after: Option<isize>,
    next: Option<isize>,
    comments: Option<String>,
}

impl VisitMut for NextTable {
    fn visit_table_mut(&mut self, table: &mut Table) {
        let position = table.position().filter(|_| !table.is_implicit());
        if position > self.after && self.next.is_none_or(|next| position <= Some(next)) {
            self.next = position;
            if let Some(comments) = self.comments.take() {
                let own =
                    table.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default();
                let joined = format!("{comments}{own}");
                table.decor_mut().set_prefix(joined);
            }
        }
        visit_mut::visit_table_mut(self, table);
    }
}

pub(super) fn table<'a>(
    parent: &'a mut dyn TableLike,
    name: &str,
) -> Result<&'a mut dyn TableLike> {
    if !parent.contains_key(name) {
        let mut table = Table::new();
        table.set_implicit(true);
        parent.insert(name, Item::Table(table));
    }
    let table = parent.get_mut(name).and_then(Item::as_table_like_mut);
    table.ok_or_else(|| Error::internal(format_args!("{name} is no table")))
}
