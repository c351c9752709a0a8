//! `signalbox models`.

use std::process::ExitCode;

use model::{Error, KeySource, ModelInfo, Result};
use protocol::{NamedModel, Nothing, ProviderState, ProviderStatus, call};

use crate::invocation::Invocation;
use crate::output::{self, AMBER, DIM, inert};

#[derive(clap::Args)]
pub(crate) struct Models {
    /// List only what has this in its name
    filter: Option<String>,
    /// List every provider, with its state and where its key comes from
    #[arg(long)]
    providers: bool,
    /// Make this provider/model the default first
    #[arg(long, value_name = "MODEL")]
    set_default: Option<String>,
    /// Download current limits and prices first
    #[arg(long)]
    refresh: bool,
}

impl Models {
    pub(crate) async fn perform(self, invocation: &Invocation) -> Result<ExitCode> {
        let client = invocation.client().await?;
        if self.refresh {
            client.call::<call::catalogue_refresh>(Nothing {}).await?;
        }
        if let Some(model) = self.set_default {
            client.call::<call::model_set_default>(NamedModel { model }).await?;
        }
        let filter = self.filter.unwrap_or_default().to_lowercase();
        let wanted = |id: &str, name: &str| format!("{id} {name}").to_lowercase().contains(&filter);
        let problems = if self.providers {
            let mut listed = client.call::<call::provider_list>(Nothing {}).await?;
            listed.providers.retain(|it| wanted(&it.id, &it.name));
            match invocation.json {
                true => output::json(&listed),
                false => print_providers(&listed.providers),
            }
            listed.problems
        } else {
            let mut listed = client.call::<call::model_list>(Nothing {}).await?;
            listed.models.retain(|it| wanted(&it.id, &it.name));
            match invocation.json {
                true => output::json(&listed),
                false => print_models(&listed.models, listed.default.as_deref()),
            }
            listed.problems
        };
        problems.iter().for_each(output::complain);
        Ok(ExitCode::from(u8::from(!problems.is_empty())))
    }
}

fn print_models(models: &[ModelInfo], default: Option<&str>) {
    let Some(width) = models.iter().map(|model| model.id.chars().count()).max() else {
        return output::note(
            "No model to list. `signalbox models --providers` shows which keys would bring some.",
        );
    };
    let row = |mark: &str, id: &str, context: &str, price: &str| {
        format!("{mark:1} {:width$}  {context:>7}  {price}", inert(id))
    };
    let heading = row("", "model", "context", "USD for 1M tokens in / out");
    output::say(format_args!("{DIM}{heading}{DIM:#}"));
    for model in models {
        let mark = if Some(model.id.as_str()) == default { "*" } else { "" };
        let context = model.context_window.map(|tokens| format!("{}k", tokens / 1000));
        let price = model.price.map(|price| format!("{:.2} / {:.2}", price.input, price.output));
        let [context, price] = [&context, &price].map(|cell| cell.as_deref().unwrap_or("unknown"));
        output::say(row(mark, &model.id, context, price));
    }
}

pub(crate) fn print_providers(providers: &[ProviderStatus]) {
    let width = providers.iter().map(|provider| provider.id.chars().count()).max().unwrap_or(0);
    for provider in providers {
        let source = match &provider.key_source {
            Some(KeySource::Environment { variable }) => format!(", key from {variable}"),
            Some(KeySource::Keychain) => ", key from the keychain".to_owned(),
            None => String::new(),
        };
        let (state, error) = match &provider.state {
            ProviderState::Ready { models: 1 } => ("1 model".to_owned(), None),
            ProviderState::Ready { models } => (format!("{models} models"), None),
            ProviderState::NeedsKey => {
                let variable = provider.key_variable.as_ref().map(|name| format!(" ({name})"));
                (format!("needs a key{}", variable.unwrap_or_default()), None)
            }
            ProviderState::Failing { error } => ("failing".to_owned(), Some(error)),
        };
        output::say(inert(format_args!("  {:width$}  {state}{source}", provider.id)));
        for trouble in error.into_iter().chain(&provider.warning).map(Error::to_string) {
            output::say(format_args!("    {AMBER}{}{AMBER:#}", inert(trouble)));
        }
    }
}
