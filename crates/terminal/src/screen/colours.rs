//! The first 16 colours, the text and the background are the theme's. The rest are fixed.

use alacritty_terminal::term::color::Colors;
use alacritty_terminal::vte::ansi::{Color, NamedColor, Rgb};

const NAMES: [&str; 8] = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const BACKGROUND: usize = NamedColor::Background as usize;

/// The colours that the last client sent: 16 of them, then the text and the background.
#[derive(Default)]
pub(super) struct Theme(Option<[Rgb; 18]>);

impl Theme {
    pub(super) fn parse(colours: &[String]) -> Self {
        let colours: Option<Vec<Rgb>> = colours.iter().map(|it| it.parse().ok()).collect();
        Self(colours.and_then(|colours| colours.try_into().ok()))
    }

    /// The colour at `index`. With no client, the theme is light on black.
    pub(super) fn colour(&self, index: usize) -> Rgb {
        let place = match index {
            ..16 => index,
            16..=255 => return fixed(index as u8),
            BACKGROUND => 17,
            _ => 16,
        };
        self.0.map_or_else(
            || {
                let bits = [7, 0].get(place.wrapping_sub(16)).copied().unwrap_or(place);
                let level = |bit: usize| if bits & bit == 0 { 0 } else { 0xe5 };
                Rgb { r: level(1), g: level(2), b: level(4) }
            },
            |colours| colours[place],
        )
    }
}

/// A colour outside the theme: a cube of six levels a side from 16, then 24 greys.
fn fixed(index: u8) -> Rgb {
    if let Some(step) = index.checked_sub(232) {
        let grey = 8 + 10 * step;
        return Rgb { r: grey, g: grey, b: grey };
    }
    let level = |unit: u8| [0, 95, 135, 175, 215, 255][usize::from((index - 16) / unit % 6)];
    Rgb { r: level(36), g: level(6), b: level(1) }
}

/// A colour as a frame names it. `set` holds the colours that the program has changed.
pub(super) fn name(colour: Color, set: &Colors) -> String {
    let index = match colour {
        Color::Spec(rgb) => return rgb.to_string(),
        Color::Named(named) => named as usize,
        Color::Indexed(index) => index.into(),
    };
    match (set[index], index) {
        (Some(rgb), _) => rgb.to_string(),
        (None, ..8) => NAMES[index].to_owned(),
        (None, 8..16) => format!("bright-{}", NAMES[index - 8]),
        (None, 16..=255) => fixed(index as u8).to_string(),
        (None, BACKGROUND) => "background".to_owned(),
        (None, _) => "foreground".to_owned(),
    }
}
