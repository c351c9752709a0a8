//! An agent's modes and other options, as one list.

use agent_client_protocol::v1::schema::{
    SessionConfigKind, SessionConfigOption, SessionConfigSelectOptions, SessionModeState,
};
use model::{AgentOption, AgentValue};

const MODE: &str = "mode";

#[derive(Default)]
pub(crate) struct Options {
    pub list: Vec<AgentOption>,
    /// Whether the agent has only modes, which are set by a request of their own.
    pub only_modes: bool,
}

impl Options {
    /// Builds the list. Where an agent gives both, the protocol has options take the place of
    /// modes.
    pub(crate) fn new(
        modes: Option<SessionModeState>,
        options: Option<Vec<SessionConfigOption>>,
    ) -> Self {
        let list: Vec<_> = options.into_iter().flatten().filter_map(option).collect();
        let Some(modes) = modes.filter(|_| list.is_empty()) else {
            return Self { list, only_modes: false };
        };
        let values = modes.available_modes.into_iter().map(|mode| AgentValue {
            id: mode.id.to_string(),
            name: mode.name,
            description: mode.description,
        });
        let mode = AgentOption {
            id: MODE.to_owned(),
            name: "Mode".to_owned(),
            current: modes.current_mode_id.to_string(),
            values: values.collect(),
        };
        Self { list: vec![mode], only_modes: true }
    }

    pub(crate) fn get(&self, id: &str) -> Option<&AgentOption> {
        self.list.iter().find(|option| option.id == id)
    }

    pub(crate) fn enter_mode(&mut self, mode: String) {
        let option = self.list.iter_mut().find(|option| option.id == MODE);
        if let Some(option) = option.filter(|it| it.values.iter().any(|value| value.id == mode)) {
            option.current = mode;
        }
    }
}

fn option(option: SessionConfigOption) -> Option<AgentOption> {
    let SessionConfigKind::Select(select) = option.kind else { return None };
    let values = match select.options {
        SessionConfigSelectOptions::Ungrouped(values) => values,
        SessionConfigSelectOptions::Grouped(groups) => {
            groups.into_iter().flat_map(|group| group.options).collect()
        }
        _ => return None,
    };
    let values = values.into_iter().map(|value| AgentValue {
        id: value.value.to_string(),
        name: value.name,
        description: value.description,
    });
    Some(AgentOption {
        id: option.id.to_string(),
        name: option.name,
        current: select.current_value.to_string(),
        values: values.collect(),
    })
}
