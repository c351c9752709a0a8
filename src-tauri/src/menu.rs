//! Native menus. The page describes the bar, since it has the commands, their keys and the words.

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tauri::menu::{
    AboutMetadata, IsMenuItem, Menu, MenuEvent, MenuItem, MenuItemKind, PredefinedMenuItem, Submenu,
};
use tauri::{AppHandle, State, Wry};

use crate::page::{self, Request};
use crate::{quitting, window};

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub(crate) enum Action {
    Show,
    Close,
    FullScreen,
    Quit,
    Page { request: Request },
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub(crate) enum Entry {
    /// A menu item, which is greyed out without an action.
    Item {
        label: String,
        keys: Option<String>,
        action: Option<Action>,
    },
    System {
        label: String,
        role: Role,
    },
    Menu {
        label: String,
        entries: Vec<Entry>,
    },
    Separator,
}

/// An item that the system carries out itself.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Role {
    About,
    Services,
    Hide,
    HideOthers,
    ShowAll,
    Undo,
    Redo,
    Cut,
    Copy,
    Paste,
    SelectAll,
    Minimize,
    Zoom,
}

/// The menus on show.
#[derive(Default)]
pub(crate) struct Bar(Mutex<Vec<Entry>>);

/// Keeps the bar's room, so that the page does not jump when its menus come.
pub(crate) fn reserve(app: &AppHandle) -> tauri::Result<()> {
    if app.menu().is_none() {
        app.set_menu(Menu::with_items(app, &[&Submenu::new(app, " ", false)?])?)?;
    }
    Ok(())
}

#[tauri::command]
pub(crate) fn set_menus(
    app: AppHandle,
    bar: State<'_, Bar>,
    menus: Vec<Entry>,
) -> tauri::Result<()> {
    let Some(native) = app.menu() else { return Ok(()) };
    let shown = std::mem::replace(&mut *bar.0.lock(), menus.clone());
    if shown.len() != menus.len() {
        while native.remove_at(0)?.is_some() {}
        return menus.iter().try_for_each(|menu| native.append(&item(&app, menu)?));
    }
    for (place, menu) in menus.iter().enumerate().filter(|(place, menu)| shown[*place] != **menu) {
        native.remove_at(place)?;
        native.insert(&item(&app, menu)?, place)?;
    }
    Ok(())
}

pub(crate) fn build(app: &AppHandle, entries: &[Entry]) -> tauri::Result<Menu<Wry>> {
    let menu = Menu::new(app)?;
    entries.iter().try_for_each(|entry| menu.append(&item(app, entry)?))?;
    Ok(menu)
}

fn item(app: &AppHandle, entry: &Entry) -> tauri::Result<MenuItemKind<Wry>> {
    Ok(match entry {
        Entry::Item { label, keys, action } => {
            // The id is the action itself, so no table can fall out of step with a menu.
            let id = serde_json::to_string(action)?;
            MenuItem::with_id(app, id, literal(label), action.is_some(), keys.as_ref())?.kind()
        }
        Entry::System { label, role } => system_item(app, *role, Some(label))?.kind(),
        Entry::Menu { label, entries } => {
            let menu = Submenu::new(app, literal(label), !entries.is_empty())?;
            entries.iter().try_for_each(|entry| menu.append(&item(app, entry)?))?;
            menu.kind()
        }
        Entry::Separator => PredefinedMenuItem::separator(app)?.kind(),
    })
}

fn system_item(
    app: &AppHandle,
    role: Role,
    label: Option<&str>,
) -> tauri::Result<PredefinedMenuItem<Wry>> {
    match role {
        Role::About => {
            let about = AboutMetadata {
                name: Some(app.package_info().name.clone()),
                version: Some(app.package_info().version.to_string()),
                icon: app.default_window_icon().cloned(),
                ..AboutMetadata::default()
            };
            PredefinedMenuItem::about(app, label, Some(about))
        }
        Role::Services => PredefinedMenuItem::services(app, label),
        Role::Hide => PredefinedMenuItem::hide(app, label),
        Role::HideOthers => PredefinedMenuItem::hide_others(app, label),
        Role::ShowAll => PredefinedMenuItem::show_all(app, label),
        Role::Undo => PredefinedMenuItem::undo(app, label),
        Role::Redo => PredefinedMenuItem::redo(app, label),
        Role::Cut => PredefinedMenuItem::cut(app, label),
        Role::Copy => PredefinedMenuItem::copy(app, label),
        Role::Paste => PredefinedMenuItem::paste(app, label),
        Role::SelectAll => PredefinedMenuItem::select_all(app, label),
        Role::Minimize => PredefinedMenuItem::minimize(app, label),
        Role::Zoom => PredefinedMenuItem::maximize(app, label),
    }
}

/// Escapes a label, in which `&` marks a mnemonic and a tab begins the keys.
fn literal(label: &str) -> String {
    label.replace('&', "&&").replace(char::is_control, " ")
}

pub(crate) fn chosen(app: &AppHandle, event: MenuEvent) {
    if let Ok(action) = serde_json::from_str(event.id().as_ref()) {
        perform(app.clone(), action);
    }
}

#[tauri::command]
pub(crate) fn perform(app: AppHandle, action: Action) {
    match action {
        Action::Show => window::show(&app),
        Action::Close => quitting::close(&app),
        Action::FullScreen => window::toggle_full_screen(&app),
        Action::Quit => quitting::quit(&app),
        Action::Page { request } => page::request(&app, request),
    }
}
