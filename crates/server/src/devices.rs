//! The devices that hold a lasting token. Each is one file, named by its token's hash, so the token
//! is stored nowhere and every process sees a revocation at once.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use host::Home;
use model::{Error, Millis, Result};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::stored;

const MAX_NAME_CHARS: usize = 60;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Device {
    pub name: String,
    pub added_at: Millis,
    /// When it last connected.
    #[serde(skip_deserializing)]
    pub seen_at: Option<Millis>,
}

pub struct Devices(PathBuf);

/// A device's right to connect.
pub(crate) struct Pass(PathBuf);

impl Devices {
    pub fn of(home: &Home) -> Self {
        Self(home.path().join("devices"))
    }

    pub fn add(&self, name: &str, token: &str) -> Result<()> {
        let name = name.trim();
        let letters = name.chars().count();
        if !(1..=MAX_NAME_CHARS).contains(&letters) || name.contains(char::is_control) {
            return Err(Error::invalid("A device's name is one line of 1 to 60 letters.")
                .hint("Call it something like \"My phone\"."));
        }
        if self.list()?.iter().any(|device| device.name == name) {
            return Err(Error::invalid(format!("A device is already called {name:?}."))
                .hint("Choose another name, or revoke that one first."));
        }
        let device = Device { name: name.to_owned(), added_at: model::now(), seen_at: None };
        let file = self.file(token);
        stored::write(&file, &device)?;
        mark_seen(&file, UNIX_EPOCH);
        Ok(())
    }

    /// The devices, oldest first.
    pub fn list(&self) -> Result<Vec<Device>> {
        Ok(self.files()?.into_iter().map(|(_, device)| device).collect())
    }

    pub fn revoke(&self, name: &str) -> Result<Device> {
        let found = self.files()?.into_iter().find(|(_, device)| device.name == name.trim());
        let (file, device) = found.ok_or_else(|| {
            Error::not_found(format!("No device is called {name:?}."))
                .hint("`signalbox device list` names them.")
        })?;
        std::fs::remove_file(file).map_err(|cause| Error::io("revoke the device", cause))?;
        Ok(device)
    }

    pub(crate) fn admit(&self, token: &str) -> Option<Pass> {
        let file = self.file(token);
        // What cannot be listed could not be revoked, so it admits nobody.
        stored::read::<Device>(&file)?;
        mark_seen(&file, SystemTime::now());
        Some(Pass(file))
    }

    fn file(&self, token: &str) -> PathBuf {
        self.0.join(format!("{:x}.json", Sha256::digest(token)))
    }

    fn files(&self) -> Result<Vec<(PathBuf, Device)>> {
        let entries = match self.0.read_dir() {
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(|cause| Error::io("list the devices", cause))?,
        };
        let read = |file: PathBuf| {
            let device = Device { seen_at: last_seen(&file), ..stored::read(&file)? };
            Some((file, device))
        };
        let mut all: Vec<_> = entries.flatten().filter_map(|entry| read(entry.path())).collect();
        all.sort_by_key(|(_, device)| device.added_at);
        Ok(all)
    }
}

impl Pass {
    pub(crate) fn stands(&self) -> bool {
        self.0.exists()
    }
}

/// Records a connection in the file's modification time, since writing the file again could undo a
/// revocation.
fn mark_seen(file: &Path, at: SystemTime) {
    File::options().write(true).open(file).and_then(|file| file.set_modified(at)).ok();
}

fn last_seen(file: &Path) -> Option<Millis> {
    let since = file.metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
    Millis::try_from(since.as_millis()).ok().filter(|millis| *millis > 0)
}
