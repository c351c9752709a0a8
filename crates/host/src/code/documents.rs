//! Text files and PDFs, made into documents for a message.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use model::{Document, Error, ErrorCode, Result};
use process::Environment;
use protocol::FileBytes;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::files::{decode, dropped_path, is_text};
use super::{Code, MAX_FILE_BYTES};
use crate::core::{blocking, signalbox_command};

const PDF_TIMEOUT: Duration = Duration::from_secs(30);

impl Code {
    pub(crate) async fn document(
        &self,
        FileBytes { name, base64 }: FileBytes,
        environment: &Environment,
    ) -> Result<Document> {
        require_small(&name, base64.len() as u64 / 4 * 3)?;
        let bytes = blocking(move || {
            BASE64_STANDARD
                .decode(base64)
                .map_err(|why| Error::invalid(format!("That is not base64: {why}")))
        });
        document(name, bytes.await?, environment).await
    }

    pub(crate) async fn dropped_document(
        &self,
        url: String,
        environment: &Environment,
    ) -> Result<Document> {
        let (name, bytes) = blocking(move || named_bytes(&dropped_path(&url)?)).await?;
        document(name, bytes, environment).await
    }
}

fn named_bytes(path: &Path) -> Result<(String, Vec<u8>)> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let failed = |why| Error::io(format!("read {name}"), why).hint("Check its permissions.");
    let about = path.metadata().map_err(failed)?;
    if !about.is_file() {
        return Err(
            Error::invalid(format!("{name} is not a file.")).hint("Attach its files one by one.")
        );
    }
    require_small(&name, about.len())?;
    let bytes = std::fs::read(path).map_err(failed)?;
    Ok((name, bytes))
}

fn require_small(name: &str, bytes: u64) -> Result<()> {
    if bytes > MAX_FILE_BYTES {
        return Err(too_large(format!("{name} is over 16 MiB.")));
    }
    Ok(())
}

fn too_large(message: String) -> Error {
    Error::new(ErrorCode::TooLarge, message)
        .hint("Attach a part of it, or put it in the project and name it with @.")
}

async fn document(name: String, bytes: Vec<u8>, environment: &Environment) -> Result<Document> {
    let text = if bytes.starts_with(b"%PDF-") {
        pdf_text(&name, &bytes, environment).await?
    } else if is_text(&bytes) {
        let (text, is_garbled) = blocking(move || Ok(decode(&bytes))).await?;
        if is_garbled {
            return Err(Error::invalid(format!(
                "{name} is not UTF-8, so some of its letters would be lost."
            ))
            .hint("Save it as UTF-8, and attach it again."));
        }
        text
    } else {
        return Err(Error::invalid(format!(
            "{name} is not text, a PDF or an image that a model can read."
        ))
        .hint("Save it as text, as a PDF or as a PNG."));
    };
    if text.len() > Document::MAX_BYTES {
        return Err(too_large(format!("{name} has over 512 KiB of text.")));
    }
    Ok(Document { name, text, issue: None })
}

/// A PDF is parsed in a process of its own, since a bad one can use up a stack, or take for ever.
async fn pdf_text(name: &str, bytes: &[u8], environment: &Environment) -> Result<String> {
    let failed = |why| Error::io(format!("read {name}"), why);
    let program = signalbox_command(environment).ok_or_else(|| {
        Error::not_found("Reading a PDF needs the signalbox command.")
            .hint("Install Signalbox again.")
    })?;
    let mut command = tokio::process::Command::new(program);
    command.arg("pdf-text").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = process::windowless(&mut command).kill_on_drop(true).spawn().map_err(failed)?;
    let extraction = async {
        let mut text = Vec::new();
        if let (Some(mut input), Some(output)) = (child.stdin.take(), child.stdout.take()) {
            input.write_all(bytes).await?;
            drop(input);
            output.take(Document::MAX_BYTES as u64 + 1).read_to_end(&mut text).await?;
        }
        let is_read = text.len() > Document::MAX_BYTES || child.wait().await?.success();
        std::io::Result::Ok(is_read.then(|| String::from_utf8_lossy(&text).into_owned()))
    };
    let extracted = tokio::time::timeout(PDF_TIMEOUT, extraction).await;
    let (problem, hint) = match extracted {
        Ok(Ok(Some(text))) if !text.trim().is_empty() => return Ok(text),
        Ok(Ok(Some(_))) => ("has no text, so it may be a scan", "Attach its pages as images."),
        Ok(_) => ("is damaged, or needs a password", "Print it to a new PDF, and attach that."),
        Err(_) => ("took over 30 seconds to read", "Attach fewer of its pages."),
    };
    Err(Error::invalid(format!("{name} {problem}.")).hint(hint))
}
