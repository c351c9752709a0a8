use std::collections::BTreeMap;
use std::path::PathBuf;

use model::{Millis, apply, record};

#[apply(record!)]
#[ts(optional_fields)]
pub struct Hello {
    pub protocol_version: u32,
    /// Where the client runs. It stands for `project` wherever that is left out.
    pub directory: Option<PathBuf>,
    /// The client's environment, for the turns that it starts. It is never stored.
    pub environment: Option<BTreeMap<String, String>>,
    /// Nobody can answer here, so the turns that it starts never wait on a question.
    pub unattended: Option<bool>,
}

#[apply(record!)]
pub struct HostInfo {
    pub pid: u32,
    pub version: String,
    pub protocol_version: u32,
    /// When the host started. One that has restarted has a new time, and has forgotten each
    /// `sender`.
    pub started_at: Millis,
    /// The data directory.
    pub home: PathBuf,
}

#[apply(record!)]
pub struct Yielded {
    pub yielded: bool,
}

#[apply(record!)]
pub struct UnderWay {
    pub turns: usize,
    /// Jobs, scripts, and terminals that run a program.
    pub commands: usize,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct LoadView {
    /// The keys to load. By default, all.
    pub keys: Option<Vec<String>>,
}

#[apply(record!)]
pub struct ViewState {
    pub values: BTreeMap<String, String>,
}

#[apply(record!)]
pub struct SaveView {
    pub key: String,
    pub value: Option<String>,
}

#[apply(record!)]
pub struct MergeView {
    pub key: String,
    /// The JSON text of each member to set, or null for one to remove.
    pub members: BTreeMap<String, Option<String>>,
}
