//! What clients store to restore their view, and share with each other.

use std::collections::BTreeMap;

use model::{Error, ErrorCode, Result};
use protocol::Event;
use serde_json::{Map, Value};

use super::Settings;
use crate::core::Listener;

/// The largest value, which has room for a draft with its pasted images.
const MAX_VALUE_BYTES: usize = 32 << 20;

impl Settings {
    pub(crate) async fn load_view(
        &self,
        keys: Option<Vec<String>>,
    ) -> Result<BTreeMap<String, String>> {
        self.core.db(move |db| db.view_state(keys.as_deref())).await
    }

    /// Stores or removes a value, and tells the sessions other than `source`.
    pub(crate) async fn save_view(
        &self,
        source: &Listener,
        key: String,
        value: Option<String>,
    ) -> Result<()> {
        check_size(&key, value.as_deref())?;
        let key =
            self.core.db(move |db| db.set_view_state(&key, value.as_deref()).map(|()| key)).await?;
        self.core.bus.publish_from(source, Event::ViewChanged { key });
        Ok(())
    }

    /// As `save_view`, for some members of the object at `key`. Any other value there counts as an
    /// empty object.
    pub(crate) async fn merge_view(
        &self,
        source: &Listener,
        key: String,
        members: BTreeMap<String, Option<String>>,
    ) -> Result<()> {
        let name = key.clone();
        let merge = move |stored: Option<String>| {
            let stored = stored.and_then(|json| serde_json::from_str(&json).ok());
            let mut object: Map<String, Value> = stored.unwrap_or_default();
            for (member, json) in members {
                let Some(json) = json else {
                    object.shift_remove(&member);
                    continue;
                };
                let value = serde_json::from_str(&json).map_err(|_| {
                    Error::invalid(format!("The member {member:?} is not JSON text."))
                        .hint("Encode each value as JSON, in a string.")
                })?;
                object.insert(member, value);
            }
            let merged = (!object.is_empty()).then(|| Value::Object(object).to_string());
            check_size(&name, merged.as_deref()).map(|()| merged)
        };
        let key = self.core.db(move |db| db.change_view_state(&key, merge).map(|()| key)).await?;
        self.core.bus.publish_from(source, Event::ViewChanged { key });
        Ok(())
    }
}

fn check_size(key: &str, value: Option<&str>) -> Result<()> {
    if key.len() + value.map_or(0, str::len) > MAX_VALUE_BYTES {
        return Err(Error::new(ErrorCode::TooLarge, "That is over 32 MiB, so it was not kept.")
            .hint("Send the draft, or remove some of its images."));
    }
    Ok(())
}
