//! Imports a pi set-up. What is already set up here is never overwritten.

use model::{Error, Result};
use protocol::{Imported, NotImported};
use providers::PiSetup;

use super::roster::Roster;
use crate::settings::{ConfigEdit, check_provider_id, split_model};

pub(super) fn from_pi(roster: &Roster, edit: &mut ConfigEdit) -> Result<Imported> {
    let folder = roster.pi_folder().ok_or_else(|| {
        Error::not_found("There is no pi set-up in ~/.pi/agent.")
            .hint("If it is elsewhere, set PI_CODING_AGENT_DIR to that folder.")
    })?;
    let PiSetup { providers, mut keys, default_model, mut skipped } =
        PiSetup::read(&folder, &roster.catalogue)?;
    let mut imported = Imported::default();
    // A key must not go to whatever else has the same name here.
    keys.retain(|id, _| {
        let ours = edit.config.providers.get(id).map(|spec| &spec.base_url);
        let theirs = providers.get(id).and_then(|spec| spec.base_url.as_ref());
        let same = ours.is_none_or(|ours| ours.as_ref() == theirs);
        if !same {
            skipped.push((
                id.clone(),
                "Its key is for another address than config.toml gives.".into(),
            ));
        }
        same && check_provider_id(id).is_ok()
    });
    for (id, spec) in providers {
        if let Err(why) = check_provider_id(&id) {
            skipped.push((id, why.message));
        } else if edit.config.providers.contains_key(&id) {
            skipped.push((id, "It is in config.toml already.".into()));
        } else {
            edit.save_provider(&id, &spec)?;
            imported.providers.push(id);
        }
    }
    let keychain = &roster.sources.keychain;
    for (id, key) in keys {
        match keychain.get(&id) {
            Ok(Some(_)) => skipped.push((id, "It has a key in the keychain already.".into())),
            _ => match keychain.set(&id, key) {
                Ok(()) => imported.keys.push(id),
                Err(why) => skipped.push((id, why.to_string())),
            },
        }
    }
    let came_along = |name: &String| {
        let ids = imported.providers.iter().chain(&imported.keys);
        split_model(name).is_ok_and(|(provider, _)| ids.into_iter().any(|id| id == provider))
    };
    imported.default_model =
        default_model.filter(|name| edit.config.default_model.is_none() && came_along(name));
    if let Some(name) = &imported.default_model {
        edit.set_default_model(name);
    }
    imported.skipped =
        skipped.into_iter().map(|(provider, reason)| NotImported { provider, reason }).collect();
    Ok(imported)
}
