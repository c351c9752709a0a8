//! What a Linux desktop may or may not have.

use std::collections::HashMap;
use std::sync::LazyLock;

use gtk::gdk::ModifierType;
use gtk::gdk::keys::constants::F10;
use gtk::glib::Propagation;
use gtk::prelude::{GtkSettingsExt, GtkWindowExt, WidgetExt};
use tokio::sync::OnceCell;
use x11rb::protocol::xproto::ConnectionExt;
use zbus::zvariant::Value;
use zbus::{Connection, Proxy};

/// Whether a tray library is installed. Tauri's tray loads one on first use, and panics if it
/// cannot.
pub(crate) fn has_tray_library() -> bool {
    #[allow(unsafe_code, reason = "loading a library runs its initialisers, as the tray would")]
    static LIBRARY: LazyLock<Option<libloading::Library>> = LazyLock::new(|| {
        let names = ["libayatana-appindicator3.so.1", "libappindicator3.so.1"];
        names.into_iter().find_map(|name| unsafe { libloading::Library::new(name) }.ok())
    });
    LIBRARY.is_some()
}

/// Whether a panel shows tray icons now. An icon can be made whether or not anything shows it, and
/// panels come and go.
pub(crate) async fn has_tray_host() -> bool {
    has_notifier_host().await.unwrap_or(false)
        || tokio::task::spawn_blocking(x11_tray).await.is_ok_and(|owner| owner.is_some())
}

async fn has_notifier_host() -> zbus::Result<bool> {
    const WATCHER: &str = "org.kde.StatusNotifierWatcher";
    let watcher = Proxy::new(session().await?, WATCHER, "/StatusNotifierWatcher", WATCHER).await?;
    watcher.get_property("IsStatusNotifierHostRegistered").await
}

/// The window of an older kind of tray, which a Wayland client cannot use.
fn x11_tray() -> Option<u32> {
    let forced = std::env::var("GDK_BACKEND").is_ok_and(|backend| backend.starts_with("x11"));
    if std::env::var_os("WAYLAND_DISPLAY").is_some() && !forced {
        return None;
    }
    let (display, screen) = x11rb::connect(None).ok()?;
    let name = format!("_NET_SYSTEM_TRAY_S{screen}");
    let selection = display.intern_atom(false, name.as_bytes()).ok()?.reply().ok()?.atom;
    let owner = display.get_selection_owner(selection).ok()?.reply().ok()?.owner;
    (owner != x11rb::NONE).then_some(owner)
}

/// Sets the count on the dock's icon. Docks listen for this signal. Tauri sends it only through
/// libunity, which few systems have.
pub(crate) async fn badge(desktop_entry: &str, count: usize) -> zbus::Result<()> {
    let Ok(session) = session().await else { return Ok(()) };
    let state = HashMap::from([
        ("count", Value::from(i64::try_from(count).unwrap_or(i64::MAX))),
        ("count-visible", Value::from(count > 0)),
    ]);
    let body = (format!("application://{desktop_entry}.desktop"), state);
    let interface = "com.canonical.Unity.LauncherEntry";
    session.emit_signal(None::<&str>, "/dev/signalbox", interface, "Update", &body).await
}

/// The connection to the session bus. It stays open, since a dock drops the badge of a sender that
/// has left.
async fn session() -> zbus::Result<&'static Connection> {
    static SESSION: OnceCell<Connection> = OnceCell::const_new();
    SESSION.get_or_try_init(Connection::session).await
}

/// Gives the page each key before the menu bar, which would otherwise take Ctrl+W and F10 from the
/// terminal. WebKit sends on again whatever the page leaves alone.
pub(crate) fn offer_keys_to_page_first(window: &gtk::ApplicationWindow) {
    window.connect_key_press_event(|window, key| {
        let commanding =
            ModifierType::CONTROL_MASK | ModifierType::MOD1_MASK | ModifierType::MOD4_MASK;
        if !key.state().intersects(commanding) && key.keyval() != F10 {
            return Propagation::Proceed;
        }
        if !window.propagate_key_event(key) {
            window.activate_key(key);
        }
        Propagation::Stop
    });
}

/// Holds the caret still. WebKit's caret never stops blinking, and each blink paints. With blinking
/// switched off it paints every frame, so a blink is made to last instead.
pub(crate) fn steady_the_caret(window: &gtk::ApplicationWindow) {
    const WEEK_MILLIS: i32 = 7 * 24 * 60 * 60 * 1000;
    if let Some(settings) = window.settings() {
        settings.set_gtk_cursor_blink(true);
        settings.set_gtk_cursor_blink_time(WEEK_MILLIS);
    }
}
