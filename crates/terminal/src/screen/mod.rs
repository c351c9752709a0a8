//! The emulator: bytes and a person's input go in, frames and bytes for the program come out.

mod colours;
mod find;
mod frames;
mod input;
mod keys;
mod limits;
mod links;
mod mouse;
mod prefilter;
mod text;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::time::Instant;

use alacritty_terminal::Term;
use alacritty_terminal::event::{Event, EventListener, WindowSize};
use alacritty_terminal::grid::{Dimensions, Scroll};
use alacritty_terminal::index::Line;
use alacritty_terminal::term::search::RegexSearch;
use alacritty_terminal::term::{Config, Osc52};
use alacritty_terminal::vte::ansi::{Handler, Processor};
use model::{Error, Result};

pub use frames::Painter;
pub(crate) use keys::PASTE_END;
use limits::Limited;
pub use links::{Link, Target};

const SCROLLBACK: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size {
    cols: u16,
    rows: u16,
}

impl Size {
    const MAX_COLS: u16 = 1000;
    const MAX_ROWS: u16 = 500;

    pub fn new(cols: u16, rows: u16) -> Result<Self> {
        let size = Self::nearest(cols, rows);
        if size == (Self { cols, rows }) {
            return Ok(size);
        }
        Err(Error::invalid(format!("A terminal cannot have {cols} columns and {rows} rows."))
            .hint(format!("Use 2 to {} columns and 1 to {} rows.", Self::MAX_COLS, Self::MAX_ROWS)))
    }

    /// The nearest size that is allowed. A wide character needs two columns.
    pub fn nearest(cols: u16, rows: u16) -> Self {
        Self { cols: cols.clamp(2, Self::MAX_COLS), rows: rows.clamp(1, Self::MAX_ROWS) }
    }

    pub fn cols(self) -> u16 {
        self.cols
    }

    pub fn rows(self) -> u16 {
        self.rows
    }
}

impl Dimensions for Size {
    fn total_lines(&self) -> usize {
        self.rows.into()
    }

    fn screen_lines(&self) -> usize {
        self.rows.into()
    }

    fn columns(&self) -> usize {
        self.cols.into()
    }
}

struct Events(mpsc::Sender<Event>);

impl EventListener for Events {
    fn send_event(&self, event: Event) {
        if !matches!(event, Event::MouseCursorDirty) {
            self.0.send(event).ok();
        }
    }
}

/// A terminal emulator: the grid, its scrollback and its parser. It does no I/O.
pub struct Screen {
    term: Term<Events>,
    parser: Processor,
    prefilter: prefilter::Prefilter,
    /// The grid's events, emptied after each read.
    events: mpsc::Receiver<Event>,
    theme: colours::Theme,
    drag: Option<mouse::Drag>,
    sought: Option<RegexSearch>,
    title: Option<String>,
    bells: u32,
}

impl Screen {
    pub fn new(size: Size) -> Self {
        let config =
            Config { scrolling_history: SCROLLBACK, osc52: Osc52::Disabled, ..Config::default() };
        let (sender, events) = mpsc::channel();
        Self {
            term: Term::new(config, &size, Events(sender)),
            parser: Processor::new(),
            prefilter: Default::default(),
            events,
            theme: Default::default(),
            drag: None,
            sought: None,
            title: None,
            bells: 0,
        }
    }

    /// Takes what the program printed, and returns the answers to its queries, in order.
    pub fn feed(&mut self, printed: &[u8]) -> Vec<u8> {
        let whole = self.prefilter.pass(printed);
        self.parse(|parser, term| parser.advance(term, &whole))
    }

    /// When a synchronized update that the program has begun will be shown, finished or not.
    pub fn update_deadline(&self) -> Option<Instant> {
        self.parser.sync_timeout().sync_timeout()
    }

    /// Shows an unfinished synchronized update, and returns the answers to the queries in it.
    pub fn end_update(&mut self) -> Vec<u8> {
        self.parse(|parser, term| parser.stop_sync(term))
    }

    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    /// How often the bell has rung.
    pub fn bells(&self) -> u32 {
        self.bells
    }

    pub fn size(&self) -> Size {
        Size { cols: self.term.columns() as u16, rows: self.term.screen_lines() as u16 }
    }

    /// The first line on show. Those of the scrollback are negative.
    fn top(&self) -> Line {
        Line(-(self.term.grid().display_offset() as i32))
    }

    fn parse(&mut self, work: impl FnOnce(&mut Processor, &mut Limited)) -> Vec<u8> {
        let parse = || work(&mut self.parser, &mut Limited(&mut self.term));
        if catch_unwind(AssertUnwindSafe(parse)).is_err() {
            tracing::error!("a program's output broke the emulator, which starts afresh");
            self.parser = Processor::new();
            self.term.reset_state();
        }
        // Scrolling a region moves a scrolled view up too, even past the top of the scrollback.
        if self.top() < self.term.topmost_line() {
            self.term.scroll_display(Scroll::Top);
        }
        let mut answers = String::new();
        while let Ok(event) = self.events.try_recv() {
            match event {
                Event::PtyWrite(answer) => answers += &answer,
                Event::ColorRequest(index, answer) => {
                    let colour = self.term.colors()[index].unwrap_or(self.theme.colour(index));
                    answers += &answer(colour);
                }
                Event::TextAreaSizeRequest(answer) => {
                    let Size { cols: num_cols, rows: num_lines } = self.size();
                    // The host does not know the client's font, so this is a usual cell.
                    let size = WindowSize { num_lines, num_cols, cell_width: 8, cell_height: 17 };
                    answers += &answer(size);
                }
                Event::Title(title) => self.title = Some(title).filter(|it| !it.is_empty()),
                Event::ResetTitle => self.title = None,
                Event::Bell => self.bells = self.bells.wrapping_add(1),
                _ => {}
            }
        }
        answers.into_bytes()
    }
}
