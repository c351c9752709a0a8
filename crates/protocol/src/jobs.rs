use model::{ChatId, Millis, apply, record, tagged};

/// A command that outlived its foreground wait. Jobs are forgotten when the host quits.
#[apply(record!)]
pub struct Job {
    pub chat: ChatId,
    /// The job's number, from 1 in each chat.
    pub id: u32,
    pub command: String,
    pub state: JobState,
    pub started_at: Millis,
    pub ended_at: Option<Millis>,
    /// The last 32 KiB that it printed, as plain text.
    pub output: String,
}

#[apply(tagged!)]
pub enum JobState {
    /// The command is running, or something that it left in the background is.
    Running,
    Exited {
        code: i32,
    },
    Stopped,
}

#[apply(record!)]
pub struct AtJob {
    pub chat: ChatId,
    pub id: u32,
}

#[apply(record!)]
pub struct JobInput {
    pub chat: ChatId,
    pub id: u32,
    /// The text to send as a line. Empty text closes the job's input.
    pub text: String,
}
