//! Rewrites the files that are generated from the method table.

fn main() -> std::io::Result<()> {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    for (path, content) in signalbox_protocol::codegen::generated_files() {
        std::fs::write(root.join(path), content)?;
    }
    Ok(())
}
