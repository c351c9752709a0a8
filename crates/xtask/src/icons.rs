//! Draws every icon from `icons/icon.svg`.

use std::fs;

use anyhow::Result;

use crate::commands::{binaries, root, run, tauri};
use crate::setup::{self, Purpose};

const SIZES: [u32; 8] = [16, 24, 32, 48, 64, 128, 256, 512];
const WHOLE: &str = r#"viewBox="0 0 1024 1024""#;

pub(crate) fn regenerate() -> Result<()> {
    setup::install(Purpose::Bundle)?;
    let (icons, scratch) = (root().join("icons"), binaries()?.with_file_name("icons"));
    let source = fs::read_to_string(icons.join("icon.svg"))?;
    fs::create_dir_all(&scratch)?;
    fs::create_dir_all(icons.join("tray"))?;
    let draw = |svg: &str, options: &str| {
        fs::write(scratch.join("source.svg"), svg)?;
        run(tauri(&format!("icon {options}"))
            .arg(scratch.join("source.svg"))
            .arg("-o")
            .arg(&scratch))
    };
    let keep = |from: &str, to: &str| fs::copy(scratch.join(from), icons.join(to)).map(drop);

    draw(&source, "")?;
    draw(&source, &SIZES.map(|size| format!("--png {size}")).join(" "))?;
    let pictures = SIZES.map(|size| format!("{size}x{size}.png"));
    for name in pictures.iter().map(String::as_str).chain(["icon.icns", "icon.ico"]) {
        keep(name, name)?;
    }

    let variant = |name: &str, classes: &str, view: &str| -> Result<()> {
        let attributes = format!(r#"class="{classes}" viewBox="{view}""#);
        draw(&source.replacen(WHOLE, &attributes, 1), "--png 64")?;
        Ok(keep("64x64.png", &format!("tray/{name}.png"))?)
    };
    for state in ["idle", "working", "needs-you"] {
        variant(state, state, "72 72 880 880")?;
        variant(&format!("{state}-template"), &format!("{state} template"), "200 110 760 760")?;
    }
    variant("badge", "needs-you badge", "454 134 420 420")
}
