use std::collections::BTreeMap;

use model::Result;

use crate::Store;

impl Store {
    pub fn view_state(&self) -> Result<BTreeMap<String, String>> {
        self.with(|db| {
            let mut rows = db.prepare("SELECT key, value FROM view_state")?;
            rows.query_map([], |row| row.try_into())?.collect()
        })
    }

    pub fn set_view_state(&self, key: &str, value: Option<&str>) -> Result<()> {
        self.with(|db| match value {
            Some(value) => db.execute("REPLACE INTO view_state VALUES (?, ?)", (key, value)),
            None => db.execute("DELETE FROM view_state WHERE key = ?", [key]),
        })
        .map(drop)
    }
}
