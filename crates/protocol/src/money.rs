//! What was spent, and what may be.

use model::{ChatId, ModelInfo, Usage, apply, record, tagged};

#[apply(record!)]
#[derive(Copy, Default)]
pub struct Spending {
    pub usage: Usage,
    /// USD, of the requests whose price is known.
    pub cost: f64,
    /// Some requests are missing from `cost`, and no cap counts them.
    pub some_cost_unknown: bool,
}

impl std::ops::AddAssign for Spending {
    fn add_assign(&mut self, other: Self) {
        self.usage += other.usage;
        self.cost += other.cost;
        self.some_cost_unknown |= other.some_cost_unknown;
    }
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct UsageSpan {
    /// How many days of the host's calendar, today included; by default 30.
    pub days: Option<u32>,
}

#[apply(record!)]
pub struct UsageReport {
    pub total: Spending,
    /// Every day of the span, oldest first.
    pub days: Vec<DaySpending>,
    /// The dearest first.
    pub projects: Vec<UsageShare>,
    pub models: Vec<UsageShare>,
    pub caps: Caps,
}

#[apply(record!)]
pub struct DaySpending {
    /// `YYYY-MM-DD`.
    pub day: String,
    pub spending: Spending,
}

/// One project's or one model's part of a report.
#[apply(record!)]
pub struct UsageShare {
    pub id: String,
    pub name: String,
    pub total: Spending,
    /// One for each of the report's days.
    pub days: Vec<Spending>,
}

/// The `[caps]` of config.toml, in USD.
#[apply(record!)]
#[derive(Copy, Default)]
pub struct Caps {
    /// For each chat that has no cap of its own.
    pub chat: Option<f64>,
    pub day: Option<f64>,
}

#[apply(record!)]
pub struct ChatUsage {
    pub chat: Budget,
    /// Over all chats and projects.
    pub today: Budget,
    /// None before the chat has a model, and while its provider cannot be used.
    pub model: Option<ModelInfo>,
}

#[apply(record!)]
pub struct Budget {
    pub spent: Spending,
    /// USD.
    pub cap: Option<f64>,
    /// No request goes out until the cap is raised.
    pub reached: bool,
}

#[apply(record!)]
pub struct SetCap {
    pub scope: CapScope,
    /// USD; null removes the cap. It may not be left out, lest a misspelling remove one.
    #[serde(deserialize_with = "Option::deserialize")]
    pub amount: Option<f64>,
}

#[apply(tagged!)]
pub enum CapScope {
    /// A chat's own cap, which goes before that of every chat.
    Chat {
        chat: ChatId,
    },
    EveryChat,
    Day,
}
