//! Reading a settings file, and replacing it all at once.

use std::io::{ErrorKind, Read, Write};
use std::path::PathBuf;

use model::{Error, ErrorCode, Result, line_at};

const MAX_BYTES: u64 = 1 << 20;

/// A settings file. Its methods block.
#[derive(Clone)]
pub struct TextFile(pub PathBuf);

impl TextFile {
    /// Its text, which is empty if there is no such file.
    pub fn read(&self) -> Result<String> {
        let bytes = self.bytes()?;
        let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
        if is_damaged {
            let line = line_at(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
            let message = format!("{}, line {line}: this is not UTF-8 text.", self.0.display());
            return Err(Error::new(ErrorCode::Config, message).hint("Save the file as UTF-8."));
        }
        Ok(text.into_owned())
    }

    /// Replaces it with UTF-8, and keeps its line ends and its byte order mark.
    pub fn write(&self, mut text: String) -> Result<()> {
        let old = self.bytes()?;
        if encoding_rs::UTF_8.decode(&old).0.contains("\r\n") {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        if encoding_rs::Encoding::for_bom(&old).is_some() {
            text.insert(0, '\u{feff}');
        }
        self.replace(&text).map_err(|why| {
            Error::io(format_args!("write {}", self.0.display()), why)
                .hint("Check that you may write to it and to its folder.")
        })
    }

    fn bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let file = std::fs::File::open(&self.0);
        match file.and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
            Err(why) if why.kind() == ErrorKind::NotFound => Ok(bytes),
            Err(why) => Err(Error::io(format_args!("read {}", self.0.display()), why)
                .hint("Check that it is a file that you may read.")),
            Ok(length) if length as u64 > MAX_BYTES => {
                let message = format!("{} is larger than 1 MiB.", self.0.display());
                Err(Error::new(ErrorCode::Config, message).hint("Shorten it."))
            }
            Ok(_) => Ok(bytes),
        }
    }

    /// Writes through a link, as dotfile managers make them.
    fn replace(&self, text: &str) -> std::io::Result<()> {
        let path = dunce::canonicalize(&self.0).unwrap_or_else(|_| self.0.clone());
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
        file.write_all(text.as_bytes())?;
        if let Ok(old) = path.metadata() {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file().sync_all()?;
        Ok(file.persist(path).map(drop)?)
    }
}
