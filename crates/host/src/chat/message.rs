//! A message on its way in: its limits, its slash command and its title.

use base64::prelude::{BASE64_STANDARD, Engine};
use model::{Author, Document, Error, ErrorCode, Image, Result, UserMessage, Workspace};
use process::Environment;

use super::{Chats, remember};
use crate::core::blocking;

const MAX_TEXT_BYTES: usize = 4 << 20;
const MAX_IMAGES: usize = 10;
const MAX_DOCUMENTS: usize = 10;
/// 5 MiB of image, before it is scaled.
const MAX_BASE64_BYTES: usize = (5 << 20) / 3 * 4;
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const MAX_NAME_BYTES: usize = 1 << 10;
/// About what the prompt and the tools take of a context.
const PROMPT_TOKENS: u64 = 3_000;
const MAX_TITLE_CHARS: usize = 80;

impl Chats {
    /// Fills in what a slash command of the person's stands for.
    pub(crate) async fn expand_command(
        &self,
        workspace: &Workspace,
        message: UserMessage,
    ) -> Result<UserMessage> {
        if message.author != Author::Person || !message.text.trim_start().starts_with('/') {
            return Ok(message);
        }
        let mut expanded =
            self.settings.guidance(workspace).await?.expand(&message.text, &workspace.path)?;
        let command = message.text.split_whitespace().next();
        if let (Some(text), Some("/remember" | "/skill:remember")) = (&mut expanded, command) {
            let workspace = workspace.clone();
            *text += &self.core.db(move |db| remember::material(db, &workspace)).await?;
        }
        Ok(message.expanding_to(expanded))
    }

    /// Refuses attached files that the model's context cannot hold, where its size is known.
    pub(crate) async fn require_room(
        &self,
        model: Option<&str>,
        message: &UserMessage,
        environment: &Environment,
    ) -> Result<()> {
        let Some(largest) = message.documents.iter().max_by_key(|it| it.text.len()) else {
            return Ok(());
        };
        // Another vendor's agent minds its own context.
        let Ok(model) = self.models.model(model, environment).await else { return Ok(()) };
        let window = match model.info().context_window {
            None => self.models.ask_context_window(&model.info().id, environment).await,
            known => known,
        };
        let Some(window) = window.map(u64::from) else { return Ok(()) };
        let (tokens, room) =
            (agent::tokens_in(message.for_model()), window - PROMPT_TOKENS.min(window / 2));
        if tokens <= room {
            return Ok(());
        }
        let problem = format!(
            "With {}, the message has about {tokens} tokens, and this model has room for {room}.",
            largest.name
        );
        Err(Error::new(ErrorCode::TooLarge, problem)
            .hint("Attach a part of it, put it in the project and name it with @, or choose a larger model."))
    }
}

/// Whether a message puts its chat under `/spec-first`. Fails if that chat has another part to play.
pub(super) fn asks_for_spec_first(message: &UserMessage, chat: &store::Chat) -> Result<bool> {
    let command =
        message.text.split_whitespace().next().filter(|_| message.author == Author::Person);
    let asks = matches!(command, Some("/spec-first" | "/skill:spec-first"));
    if asks
        && (chat.autopilot.is_some()
            || chat.role.as_ref().is_some_and(|it| it != super::SPEC_WRITER))
    {
        return Err(Error::invalid("This chat has a role, or is on autopilot.")
            .hint("Use /spec-first in a new chat."));
    }
    Ok(asks)
}

/// The person's message, if it is within the limits.
pub(crate) fn checked_message(
    text: String,
    images: Option<Vec<Image>>,
    documents: Option<Vec<Document>>,
) -> Result<UserMessage> {
    let (images, documents) = (images.unwrap_or_default(), documents.unwrap_or_default());
    let too_large = |message: &str, hint| Err(Error::new(ErrorCode::TooLarge, message).hint(hint));
    if text.trim().is_empty() && images.is_empty() && documents.is_empty() {
        return Err(Error::invalid("The message is empty.").hint("Say what the agent should do."));
    }
    if text.len() > MAX_TEXT_BYTES {
        return too_large(
            "The message is over 4 MiB.",
            "Put the text in a file, and name the file.",
        );
    }
    if documents.len() > MAX_DOCUMENTS {
        return too_large("A message can hold 10 documents.", "Send the rest in another message.");
    }
    if documents
        .iter()
        .any(|it| it.text.len() > Document::MAX_BYTES || it.name.len() > MAX_NAME_BYTES)
    {
        return too_large(
            "A document is over 512 KiB, or its name is over 1 KiB.",
            "Send a part of it.",
        );
    }
    if images.len() > MAX_IMAGES {
        return too_large("A message can hold 10 images.", "Send the rest in another message.");
    }
    if images.iter().any(|image| image.base64.len() > MAX_BASE64_BYTES) {
        return too_large("An image is over 5 MiB.", "Crop it, or scale it down.");
    }
    if let Some(odd) = images.iter().find(|image| !IMAGE_TYPES.contains(&&*image.media_type)) {
        return Err(Error::invalid(format!("Models cannot read {:?} images.", odd.media_type))
            .hint("Use PNG, JPEG, GIF or WebP."));
    }
    for image in &images {
        agent::check_image(&bytes_of(image)).map_err(unusable_image)?;
    }
    Ok(UserMessage { text, images, documents, ..Default::default() }.expanding_to(None))
}

/// What a message is about, for a title: its text, or else its first document's name.
pub(crate) fn subject_of(message: &UserMessage) -> &str {
    match message.documents.first() {
        Some(document) if message.text.trim().is_empty() => &document.name,
        _ => &message.text,
    }
}

/// The images, scaled to what providers take.
pub(super) async fn fit_images(images: Vec<Image>) -> Result<Vec<Image>> {
    if images.is_empty() {
        return Ok(images);
    }
    let fit = |image: &Image| agent::fit_image(&bytes_of(image)).map_err(unusable_image);
    blocking(move || images.iter().map(fit).collect()).await
}

fn bytes_of(image: &Image) -> Vec<u8> {
    BASE64_STANDARD.decode(&image.base64).unwrap_or_default()
}

fn unusable_image(why: &str) -> Error {
    Error::invalid(format!("An image cannot be sent: {why}."))
        .hint("Take it out, or save a smaller copy as PNG or JPEG.")
}

pub(super) fn title_of(text: &str) -> String {
    let line = text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or("An image");
    match line.char_indices().nth(MAX_TITLE_CHARS) {
        Some((end, _)) => format!("{}…", line[..end].trim_end()),
        None => line.to_owned(),
    }
}
