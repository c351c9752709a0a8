use std::path::Path;

use model::{Error, ErrorCode, Result};
use rusqlite::{Connection, OpenFlags};

use crate::explain;

/// The schema version is the number of these that have run. A released one never changes.
const MIGRATIONS: &[&str] = &[
    include_str!("../migrations/1-first.sql"),
    include_str!("../migrations/2-starts-and-journal.sql"),
    include_str!("../migrations/3-mailbox.sql"),
    include_str!("../migrations/4-sandbox.sql"),
    include_str!("../migrations/5-task-trees.sql"),
    include_str!("../migrations/6-teams.sql"),
];

/// The first version that overwrites what it deletes.
const FIRST_THAT_ERASES: u32 = 4;

pub(crate) fn open(path: &Path) -> Result<Connection> {
    let found = version_on_disk(path).map_err(|cause| explain(path, &cause))?;
    let Some(due) = MIGRATIONS.get(found as usize..) else {
        let message = format!(
            "{} was written by a newer Signalbox (schema {found}; this one knows up to {}), \
             so it was left untouched.",
            path.display(),
            MIGRATIONS.len(),
        );
        return Err(Error::new(ErrorCode::Storage, message)
            .hint("Update Signalbox, or set SIGNALBOX_HOME to another folder."));
    };
    migrate(path, found, due).map_err(|cause| explain(path, &cause))
}

/// Read-only, because merely closing a writable connection can rewrite the file.
fn version_on_disk(path: &Path) -> rusqlite::Result<u32> {
    if !path.exists() {
        return Ok(0);
    }
    Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?.pragma_query_value(
        None,
        "user_version",
        |row| row.get(0),
    )
}

fn migrate(path: &Path, found: u32, due: &[&str]) -> rusqlite::Result<Connection> {
    let mut connection = Connection::open(path)?;
    connection.pragma_update(None, "journal_mode", "WAL")?;
    connection.pragma_update(None, "synchronous", "NORMAL")?;
    connection.pragma_update(None, "foreign_keys", true)?;
    connection.pragma_update(None, "secure_delete", true)?;
    for (version, sql) in (found + 1..).zip(due) {
        let transaction = connection.transaction()?;
        transaction.execute_batch(sql)?;
        transaction.pragma_update(None, "user_version", version)?;
        transaction.commit()?;
    }
    // Free pages hold what earlier versions deleted. It needs room for a copy, and may fail.
    if (1..FIRST_THAT_ERASES).contains(&found) {
        let _ = connection.execute_batch("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
    }
    Ok(connection)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_database_from_a_newer_version_is_refused_untouched() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("signalbox.db");
        open(&path).unwrap().pragma_update(None, "user_version", 999).unwrap();
        let before = std::fs::read(&path).unwrap();

        let error = open(&path).unwrap_err();

        assert!(error.message.contains("newer Signalbox (schema 999"), "{error}");
        assert_eq!(std::fs::read(&path).unwrap(), before);
    }

    #[test]
    fn an_old_approval_gets_its_notice_and_a_failure_that_was_hidden_stays_so() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("signalbox.db");
        let old = r#"
            PRAGMA foreign_keys = OFF;
            INSERT INTO chats (id, workspace, digest, created_at, updated_at) VALUES
                ('earlier', 'w', '{"lastOutcome":"failed"}', 0, 1),
                ('latest', 'w', '{"lastOutcome":"failed"}', 0, 2);
            INSERT INTO entries (chat, seq, at, entry) VALUES
                ('latest', 0, 0, '{"author":"person","text":"The person approved the plan."}'),
                ('latest', 1, 0, '{"author":"signalbox","text":"The person approved the plan."}');"#;
        migrate(&path, 0, &MIGRATIONS[..2]).unwrap().execute_batch(old).unwrap();

        let db = open(&path).unwrap();

        let read = |sql| db.query_row(sql, [], |row| row.get::<_, String>(0)).unwrap();
        assert_eq!(
            read("SELECT group_concat(id) FROM chats WHERE digest ->> 'dismissed'"),
            "earlier"
        );
        let notices = "SELECT json_group_array(entry ->> '$.notice.kind') FROM entries";
        assert_eq!(read(notices), r#"[null,"planApproved"]"#);
    }

    #[test]
    fn a_network_that_was_on_becomes_listed_and_the_rest_of_a_sandbox_carries_over() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("signalbox.db");
        let old = r#"
            INSERT INTO projects (id, name, path, opened_at) VALUES ('on', 'a', 'a', 0), ('off', 'b', 'b', 0);
            INSERT INTO sandboxes VALUES ('on', 1, 1, '["/data"]'), ('off', 0, 0, '[]');
            INSERT INTO permissions (project, key, label, given_at) VALUES ('off', 'unsandboxed', '', 0);
            INSERT INTO prose (text) VALUES ('a deleted remark');
            DELETE FROM prose;"#;
        let connection = migrate(&path, 0, &MIGRATIONS[..1]).unwrap();
        connection.execute_batch(&format!("PRAGMA secure_delete = OFF; {old}")).unwrap();
        drop(connection);

        let db = crate::Database::open(&path).unwrap();

        let [on, off] = ["on", "off"].map(|id| db.sandbox(&model::ProjectId(id.into())).unwrap());
        assert_eq!(
            (on.network_mode, on.folders),
            (model::NetworkMode::Listed, vec!["/data".into()])
        );
        assert_eq!(
            (off.network_mode, off.enabled, off.allow_unsandboxed),
            (model::NetworkMode::Off, false, true)
        );
        assert!(!String::from_utf8_lossy(&std::fs::read(&path).unwrap()).contains("remark"));
    }

    #[test]
    fn a_tree_of_chats_gets_one_budget_and_keeps_its_approved_plan() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("signalbox.db");
        let old = r#"
            INSERT INTO projects (id, name, path, opened_at) VALUES ('p', 'p', 'p', 0);
            INSERT INTO workspaces (id, project, name, title, path, git_dir, kind, state, adopted,
                                    created_at, warnings, updated_at)
                VALUES ('w', 'p', '', '', '', '', '', '', 0, 0, '[]', 0);
            INSERT INTO chats (id, workspace, parent, max_cost, role, digest, created_at, updated_at) VALUES
                ('root', 'w', NULL, 4, 'developer', '{"cost":2.5,"someCostUnknown":true}', 0, 0),
                ('child', 'w', 'root', 9, NULL, '{"cost":1}', 0, 0),
                ('reviewer', 'w', 'child', NULL, NULL, '{}', 0, 0),
                ('other', 'w', NULL, NULL, NULL, '{}', 0, 0);
            INSERT INTO entries (chat, seq, at, entry) VALUES
                ('root', 0, 0, '{"kind":"reply","blocks":[{"content":{"kind":"thinking","text":"Hm"}},
                                                          {"content":{"kind":"text","text":"1. Go"}}]}'),
                ('root', 1, 0, '{"author":"signalbox","text":"The person approved the plan."}'),
                ('root', 2, 0, '{"kind":"reply","blocks":[{"content":{"kind":"text","text":"Done"}}]}');"#;
        migrate(&path, 0, &MIGRATIONS[..1]).unwrap().execute_batch(old).unwrap();

        let db = crate::Database::open(&path).unwrap();

        let chats = db.chats(None).unwrap();
        let budgets =
            chats.iter().map(|it| (it.max_cost, it.spent.cost, it.spent.some_cost_unknown));
        let shared = (Some(4.0), 2.5, true);
        assert_eq!(Vec::from_iter(budgets), [shared, shared, shared, (None, 0.0, false)]);
        assert_eq!(db.approved_plan(&chats[0].id).unwrap().as_deref(), Some("1. Go"));
    }

    #[test]
    fn a_file_that_is_no_database_is_named_and_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("signalbox.db");
        std::fs::write(&path, "notes ".repeat(100)).unwrap();

        let error = open(&path).unwrap_err();

        assert!(error.to_string().contains("move it aside"), "{error}");
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "notes ".repeat(100));
    }
}
