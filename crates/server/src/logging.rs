use host::Home;
use tracing_appender::rolling::{Builder, Rotation};

const DAYS_KEPT: usize = 7;

/// Logs to `logs/` in the data directory, panics included. A host runs on without a log.
pub(crate) fn start(home: &Home) {
    let folder = home.path().join("logs");
    let named = Builder::new().filename_prefix("host").filename_suffix("log");
    let files = named.rotation(Rotation::DAILY).max_log_files(DAYS_KEPT);
    let Some(files) = std::fs::create_dir_all(&folder).ok().and_then(|()| files.build(folder).ok())
    else {
        return;
    };
    if tracing_subscriber::fmt().with_writer(files).try_init().is_ok() {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            tracing::error!(%panic);
            report(panic);
        }));
    }
}
