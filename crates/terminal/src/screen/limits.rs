//! Stands between the parser and the grid, and keeps what the grid holds bounded and whole.

use alacritty_terminal::Term;
use alacritty_terminal::index::Column;
use alacritty_terminal::term::TermMode;
use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::vte::ansi::{
    Attr, CharsetIndex, ClearMode, CursorShape, CursorStyle, Handler, Hyperlink, LineClearMode,
    Mode, NamedPrivateMode, PrivateMode, Rgb, StandardCharset, TabulationClearMode,
};
use unicode_width::UnicodeWidthChar;

use super::Events;

const MAX_COMBINING_MARKS: usize = 16;
const MAX_TITLE_CHARS: usize = 256;
const MAX_LINK_BYTES: usize = 2048;

/// The grid, behind limits on what the parser may do to it. What is not passed on does not happen:
/// the clipboard, for one.
pub(super) struct Limited<'a>(pub(super) &'a mut Term<Events>);

macro_rules! pass_on {
    (then $after:ident: $($method:ident($argument:ident: $type:ty);)*) => {$(
        fn $method(&mut self, $argument: $type) {
            self.0.$method($argument);
            self.$after();
        }
    )*};
    ($($method:ident($($argument:ident: $type:ty),*);)*) => {$(
        #[inline]
        fn $method(&mut self, $($argument: $type),*) {
            self.0.$method($($argument),*);
        }
    )*};
}

impl Limited<'_> {
    /// Blanks what an edit left of a wide character. The grid counts on both halves being there.
    fn fix_row(&mut self) {
        let line = self.0.grid().cursor.point.line;
        let has = |cell: Option<&Cell>, half| cell.is_some_and(|cell| cell.flags.contains(half));
        let mut column = 0;
        while let Some((cell, rest)) =
            self.0.grid()[line][..].get(column..).and_then(<[_]>::split_first)
        {
            if has(Some(cell), Flags::WIDE_CHAR) && has(rest.first(), Flags::WIDE_CHAR_SPACER) {
                column += 1;
            } else if cell.flags.intersects(Flags::WIDE_CHAR | Flags::WIDE_CHAR_SPACER) {
                let cell = &mut self.0.grid_mut()[line][Column(column)];
                cell.clear_wide();
                cell.flags.remove(Flags::WIDE_CHAR_SPACER);
            }
            column += 1;
        }
    }

    /// The combining marks on the character before the cursor.
    fn marks(&self) -> usize {
        let (grid, cursor) = (self.0.grid(), &self.0.grid().cursor);
        let row = &grid[cursor.point.line][..];
        let mut column = cursor.point.column.saturating_sub(usize::from(!cursor.input_needs_wrap));
        if row[column].flags.contains(Flags::WIDE_CHAR_SPACER) {
            column = column.saturating_sub(1);
        }
        row[column].zerowidth().map_or(0, <[char]>::len)
    }
}

/// Maps a mode to one that the grid knows. Older programs ask for the alternate screen by other
/// numbers.
fn modern(mode: PrivateMode) -> PrivateMode {
    match mode {
        PrivateMode::Unknown(47 | 1047) => NamedPrivateMode::SwapScreenAndSetRestoreCursor.into(),
        other => other,
    }
}

impl Handler for Limited<'_> {
    #[inline]
    fn input(&mut self, c: char) {
        if c.is_ascii() || c.width() != Some(0) || self.marks() < MAX_COMBINING_MARKS {
            self.0.input(c);
        }
        if self.0.mode().contains(TermMode::INSERT) {
            self.fix_row();
        }
    }

    fn set_title(&mut self, title: Option<String>) {
        self.0.set_title(title.map(|title| title.chars().take(MAX_TITLE_CHARS).collect()));
    }

    fn set_hyperlink(&mut self, link: Option<Hyperlink>) {
        let size = |link: &Hyperlink| link.uri.len() + link.id.as_ref().map_or(0, String::len);
        self.0.set_hyperlink(link.filter(|link| size(link) <= MAX_LINK_BYTES));
    }

    fn set_private_mode(&mut self, mode: PrivateMode) {
        self.0.set_private_mode(modern(mode));
    }

    fn unset_private_mode(&mut self, mode: PrivateMode) {
        self.0.unset_private_mode(modern(mode));
    }

    pass_on! {
        then fix_row:
        insert_blank(a: usize); erase_chars(a: usize); delete_chars(a: usize);
        clear_line(a: LineClearMode); clear_screen(a: ClearMode);
    }

    pass_on! {
        set_cursor_style(a: Option<CursorStyle>); set_cursor_shape(a: CursorShape);
        goto(a: i32, b: usize); goto_line(a: i32); goto_col(a: usize); move_up(a: usize);
        move_down(a: usize); identify_terminal(a: Option<char>); device_status(a: usize);
        move_forward(a: usize); move_backward(a: usize); move_down_and_cr(a: usize);
        move_up_and_cr(a: usize); put_tab(a: u16); backspace(); carriage_return(); linefeed();
        bell(); newline(); set_horizontal_tabstop(); scroll_up(a: usize); scroll_down(a: usize);
        insert_blank_lines(a: usize); delete_lines(a: usize); move_backward_tabs(a: u16);
        move_forward_tabs(a: u16); save_cursor_position(); restore_cursor_position();
        clear_tabs(a: TabulationClearMode); set_tabs(a: u16); reset_state(); reverse_index();
        terminal_attribute(a: Attr); set_mode(a: Mode); unset_mode(a: Mode); report_mode(a: Mode);
        report_private_mode(a: PrivateMode); set_scrolling_region(a: usize, b: Option<usize>);
        set_keypad_application_mode(); unset_keypad_application_mode();
        set_active_charset(a: CharsetIndex); configure_charset(a: CharsetIndex, b: StandardCharset);
        set_color(a: usize, b: Rgb); dynamic_color_sequence(a: String, b: usize, c: &str);
        reset_color(a: usize); decaln(); push_title(); pop_title(); text_area_size_pixels();
        text_area_size_chars();
    }
}
