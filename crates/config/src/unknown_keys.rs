//! Keys of a settings file that are misspelt or misplaced, and so would do nothing.

use std::ops::Range;

use toml_edit::{Item, TableLike};

pub(crate) struct UnknownKey {
    pub(crate) span: Option<Range<usize>>,
    pub(crate) message: String,
    /// The key that it seems to stand for.
    pub(crate) meant: Option<&'static str>,
}

/// The keys that would do nothing. `keys` belong at the top. The tables named in `open` have keys of the person's own choosing
/// one level down.
pub(crate) fn find(top: &dyn TableLike, keys: &[&'static str], open: &[&str]) -> Vec<UnknownKey> {
    let mut found = Vec::new();
    for (name, item) in top.iter() {
        let before = found.len();
        for table in tables(item) {
            match open.contains(&name) {
                true => table
                    .iter()
                    .flat_map(|(_, it)| tables(it))
                    .for_each(|it| misplaced(it, name, (keys, false), &mut found)),
                false if keys.contains(&name) => {}
                false => misplaced(table, name, (keys, true), &mut found),
            }
        }
        if found.len() == before && !keys.contains(&name) {
            let meant = nearest(name, keys);
            let message = match meant {
                Some(meant) => format!("{name:?} is not a setting, and may be a typo for {meant}"),
                None => format!("{name:?} is ignored; the keys are {}", keys.join(", ")),
            };
            found.push(UnknownKey {
                span: top.key(name).and_then(|key| key.span()),
                message,
                meant,
            });
        }
    }
    found
}

fn tables(item: &Item) -> Vec<&dyn TableLike> {
    let many = item.as_array_of_tables().into_iter().flatten().map(|it| it as &dyn TableLike);
    item.as_table_like().into_iter().chain(many).collect()
}

/// In a table that `is_unknown` itself, near misses and deeper tables count too.
fn misplaced(
    table: &dyn TableLike,
    header: &str,
    (keys, is_unknown): (&[&'static str], bool),
    found: &mut Vec<UnknownKey>,
) {
    for (name, item) in table.iter() {
        match nearest(name, keys).filter(|meant| is_unknown || *meant == name) {
            Some(meant) => found.push(UnknownKey {
                span: table.key(name).and_then(|key| key.span()),
                message: format!(
                    "{name:?} does nothing under [{header}]; write {meant} above the first table"
                ),
                meant: Some(meant),
            }),
            None if is_unknown => {
                tables(item).into_iter().for_each(|it| misplaced(it, header, (keys, true), found))
            }
            None => {}
        }
    }
}

fn nearest(name: &str, keys: &[&'static str]) -> Option<&'static str> {
    let name = name.trim().to_lowercase().replace('-', "_");
    let distance = |key: &&str| match name.split('_').any(|word| word == *key) {
        true => 1,
        false => strsim::osa_distance(&name, key),
    };
    keys.iter().copied().min_by_key(distance).filter(|key| distance(key) <= 1 + key.len() / 5)
}
