//! The user-only socket or named pipe, and the file that says where it is.

use std::io;
use std::path::PathBuf;

use host::Home;
use interprocess::local_socket::tokio::{Listener, Stream, prelude::*};
use interprocess::local_socket::{GenericFilePath, ListenerOptions};

pub(crate) struct Socket {
    listener: Listener,
    address_file: PathBuf,
    _folder: Option<tempfile::TempDir>,
}

fn address_file(home: &Home) -> PathBuf {
    home.path().join("host.address")
}

impl Socket {
    /// Binds the socket. The caller holds the data directory's lock.
    pub(crate) fn bind(home: &Home) -> io::Result<Self> {
        let (address, folder) = fresh_address(home)?;
        let name = address.as_path().to_fs_name::<GenericFilePath>()?;
        let listener = ListenerOptions::new().name(name).create_tokio()?;
        let address_file = address_file(home);
        std::fs::write(&address_file, address.to_string_lossy().as_bytes())?;
        Ok(Self { listener, address_file, _folder: folder })
    }

    pub(crate) async fn accept(&self) -> io::Result<Stream> {
        self.listener.accept().await
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        std::fs::remove_file(&self.address_file).ok();
    }
}

pub(crate) async fn connect(home: &Home) -> io::Result<Stream> {
    let address = tokio::fs::read_to_string(address_file(home)).await?;
    Stream::connect(address.to_fs_name::<GenericFilePath>()?).await
}

#[cfg(unix)]
fn fresh_address(home: &Home) -> io::Result<(PathBuf, Option<tempfile::TempDir>)> {
    use std::os::unix::fs::PermissionsExt;
    /// The longest socket path to use. macOS allows 104 bytes, Linux 108.
    const MAX_PATH_BYTES: usize = 100;

    let user_only = std::fs::Permissions::from_mode(0o700);
    let folder = home.path().join("run");
    let address = folder.join("host.sock");
    if address.to_str().is_some_and(|address| address.len() <= MAX_PATH_BYTES) {
        std::fs::create_dir_all(&folder)?;
        std::fs::set_permissions(&folder, user_only)?;
        // A host that was killed leaves its socket behind.
        std::fs::remove_file(&address).ok();
        return Ok((address, None));
    }
    // Not $TMPDIR, which may be just as long.
    let folder =
        tempfile::Builder::new().prefix("signalbox-").permissions(user_only).tempdir_in("/tmp")?;
    Ok((folder.path().join("host.sock"), Some(folder)))
}

/// A new pipe name. A pipe's default rights let only its owner and administrators write to it.
#[cfg(windows)]
fn fresh_address(_: &Home) -> io::Result<(PathBuf, Option<tempfile::TempDir>)> {
    Ok((format!(r"\\.\pipe\signalbox-{}", uuid::Uuid::new_v4().simple()).into(), None))
}
