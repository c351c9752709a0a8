use model::RelPath;

/// An observer that is told when the agent's tools may change files, so that each change has its
/// author.
#[async_trait::async_trait]
pub trait ChangeObserver: Send + Sync {
    /// Marks a command's start. What changes from now until `command_ended` is the command's.
    async fn command_began(&self);

    async fn command_ended(&self);

    /// Runs `write` once, which changes these files of the workspace and no others. It blocks.
    fn write(&self, paths: &[RelPath], write: &mut dyn FnMut());
}

/// Runs a command, or a call to another program, and tells the observer if there is one.
pub async fn observed<T>(
    observer: Option<&dyn ChangeObserver>,
    command: impl Future<Output = T>,
) -> T {
    let Some(observer) = observer else { return command.await };
    observer.command_began().await;
    let outcome = command.await;
    observer.command_ended().await;
    outcome
}
