use std::io::Read;
use std::path::Path;

/// A file's text, the same however it was saved, and whether it goes on past `max_bytes`.
pub(crate) fn read(path: &Path, max_bytes: u64) -> std::io::Result<(String, bool)> {
    let mut file = std::fs::File::open(path)?;
    let mut bytes = Vec::new();
    file.by_ref().take(max_bytes).read_to_end(&mut bytes)?;
    let text = encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n");
    Ok((text, file.metadata()?.len() > max_bytes))
}
