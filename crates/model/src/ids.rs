use std::time::{SystemTime, UNIX_EPOCH};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident $(= $prefix:literal)?;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(serde::Serialize, serde::Deserialize, ts_rs::TS, schemars::JsonSchema)]
        pub struct $name(pub String);

        impl $name {
            $(pub fn fresh() -> Self {
                let (_, random) = uuid::Uuid::new_v4().as_u64_pair();
                Self(format!("{}_{random:016x}", $prefix))
            })?

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(&self.0)
            }
        }
    )*};
}

ids! {
    ProjectId = "p";
    WorkspaceId = "w";
    ChatId = "c";
    TerminalId = "t";
    /// The hash of a git tree in the project's private store.
    SnapshotId;
    CommitId;
}

/// An entry's place in its chat's log, from 0.
pub type Seq = u32;

/// Milliseconds since the Unix epoch.
pub type Millis = i64;

pub fn now() -> Millis {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as Millis)
}
