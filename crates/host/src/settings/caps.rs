//! The spending caps in config.toml.

use config::set;
use model::{Error, Result};
use protocol::Caps;
use serde::Deserialize;
use toml_edit::Item;

use super::ConfigEdit;
use super::config_edit::{comments, table};

/// The `[caps]` table. A misspelt name is refused, since it would leave spending uncapped.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table of chat and day")]
pub(crate) struct CapsTable {
    chat: Option<Cap>,
    day: Option<Cap>,
}

impl CapsTable {
    pub(crate) fn amounts(&self) -> Caps {
        Caps { chat: self.chat.map(|cap| cap.0), day: self.day.map(|cap| cap.0) }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
struct Cap(f64);

impl TryFrom<f64> for Cap {
    type Error = &'static str;

    fn try_from(amount: f64) -> Result<Self, Self::Error> {
        check_amount(amount)
            .map(|()| Self(amount))
            .map_err(|_| "a cap must be a number of US dollars, from 0 up")
    }
}

impl ConfigEdit {
    /// Sets or removes a cap. The comments of one that is removed move above the table.
    pub(crate) fn set_cap(&mut self, name: &str, amount: Option<f64>) -> Result<()> {
        if let Some(amount) = amount {
            set(table(self.document.as_table_mut(), "caps")?, name, amount.into());
            return Ok(());
        }
        let Some(caps) = self.document.get_mut("caps") else { return Ok(()) };
        if let Item::Table(caps) = caps
            && let Some((key, value)) = caps.remove_entry(name)
        {
            let own = caps.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or("\n");
            let mut above = format!("{own}{}", comments(key.leaf_decor()));
            let beside = value.as_value().and_then(|value| value.decor().suffix()?.as_str());
            if let Some(beside) = beside.filter(|beside| beside.contains('#')) {
                above.extend([beside.trim(), "\n"]);
            }
            caps.decor_mut().set_prefix(above);
        } else if let Some(caps) = caps.as_table_like_mut() {
            caps.remove(name);
        }
        Ok(())
    }
}

pub(crate) fn check_amount(dollars: f64) -> Result<()> {
    if dollars.is_finite() && dollars >= 0.0 {
        return Ok(());
    }
    Err(Error::invalid(format!("{dollars} is not an amount of money."))
        .hint("Give the cap in US dollars, such as 2.50."))
}
