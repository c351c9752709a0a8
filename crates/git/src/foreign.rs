//! A checkout of someone else's code. It gets none of the person's ignored files, runs no hook, and
//! fetches no submodule from an address that its own files name.

use model::{Error, Result};

use crate::Checkout;

/// The file in its git directory by which it is known.
const MARK: &str = "signalbox-foreign";

impl Checkout {
    pub fn mark_foreign(&self) -> Result<()> {
        let marked = std::fs::write(self.git_dir.join(MARK), "\n");
        marked.map_err(|why| Error::io(format_args!("write in {}", self.git_dir.display()), why))
    }

    pub(crate) fn is_foreign(&self) -> bool {
        self.git_dir.join(MARK).exists()
    }
}
