//! Boards, each described by one TOML file, and what follows from the description.

mod clock;
mod file;
mod fit;
mod flow;
mod pins;
pub mod protocol;

use std::fs::File;
use std::io::{self, Read};

use include_dir::{Dir, include_dir};
use serde::Deserialize;

pub use clock::{Clock, Pll};
pub use file::{CoreChoices, Device, Family, Group, Level, Memory, Name, Oscillator, Pull, Uart};
pub(crate) use fit::LutRam;
pub(crate) use flow::{Flow, Step};

use crate::machine::{Config, Sdram};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/boards");

/// A board file that has been checked. `docs/adding-a-board.md` describes its keys.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Board {
    /// A built-in board's name, or the path of the file.
    #[serde(skip)]
    pub name: String,
    #[serde(default)]
    pub description: String,
    /// The board as `openFPGALoader --board` names it.
    pub programmer: Option<Name>,
    pub device: Device,
    #[serde(rename = "clock")]
    pub oscillator: Oscillator,
    pub uart: Uart,
    /// Any of these buttons restarts the program.
    #[serde(default)]
    pub reset: Group,
    #[serde(default)]
    pub leds: Group,
    #[serde(default)]
    pub buttons: Group,
    /// Pins that are always driven to their active level.
    #[serde(default)]
    pub tied: Group,
    #[serde(default, rename = "core")]
    pub choices: CoreChoices,
    pub sdram: Option<Memory>,
    /// Whether the SDRAM is in use.
    #[serde(skip)]
    external: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum BoardError {
    #[error("no board is named {0:?}; give a .toml file or one of: {names}", names = Board::names().join(", "))]
    Unknown(String),
    #[error("cannot read {path}")]
    Read { path: String, source: io::Error },
    #[error("{board}:{line}:{column}: {message}")]
    Syntax { board: String, line: usize, column: usize, message: String },
    #[error("{board}: {problem}")]
    Invalid { board: String, problem: String },
}

impl Board {
    /// The board whose core is used when none is named.
    pub const DEFAULT: &str = "ulx3s-85f";
    const MAX_FILE_BYTES: u64 = 1 << 16;

    /// The built-in boards, in order.
    pub fn names() -> Vec<&'static str> {
        let mut names: Vec<_> =
            BUILT_IN.files().filter_map(|file| file.path().file_stem()?.to_str()).collect();
        names.sort_unstable();
        names
    }

    /// A built-in board, or the one in a file whose name ends in `.toml`.
    pub fn find(name: &str) -> Result<Board, BoardError> {
        if !name.to_ascii_lowercase().ends_with(".toml") {
            let text = BUILT_IN.get_file(format!("{name}.toml")).and_then(|f| f.contents_utf8());
            return Board::parse(name, text.ok_or_else(|| BoardError::Unknown(name.into()))?);
        }
        let read = || {
            let text = io::read_to_string(File::open(name)?.take(Self::MAX_FILE_BYTES + 1))?;
            if text.len() as u64 > Self::MAX_FILE_BYTES {
                return Err(io::Error::other("a board file may have at most 64 KiB"));
            }
            Ok(text)
        };
        let text = read().map_err(|source| BoardError::Read { path: name.into(), source })?;
        Board::parse(name, &text)
    }

    /// Reads and checks the text of a board file. `name` is for messages.
    pub fn parse(name: &str, text: &str) -> Result<Board, BoardError> {
        let mut board: Board = toml::from_str(text).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or("");
            BoardError::Syntax {
                board: name.into(),
                line: before.split('\n').count(),
                column: before.chars().rev().take_while(|&c| c != '\n').count() + 1,
                message: error.message().into(),
            }
        })?;
        board.name = name.into();
        board.check_pins()?;
        board.flow(1)?;
        if board.programmer.is_some() && board.device.family == Family::Intel {
            let problem = "openFPGALoader cannot read Quartus's .sof, so leave out `programmer`";
            return Err(board.invalid(problem.into()));
        }
        let core = board.core();
        core.check().map_err(|error| board.invalid(format!("in [core], {error}")))?;
        board.check_fit(&core)?;
        if board.sdram.is_some() {
            board.clone().with_external_heap()?;
        }
        Ok(board)
    }

    /// This board with its SDRAM in use: another core, more pins and perhaps a slower clock.
    pub fn with_external_heap(mut self) -> Result<Board, BoardError> {
        let Some(memory) = &self.sdram else {
            return Err(self.invalid("--external-heap needs a board with an [sdram] table".into()));
        };
        let mhz = memory.core_mhz.or(self.oscillator.core_mhz).unwrap_or(self.oscillator.mhz);
        self.external = true;
        self.check_pins()?;
        self.with_clock(mhz)
    }

    /// This board with its core clocked at no more than `mhz`.
    pub fn with_clock(mut self, mhz: f64) -> Result<Board, BoardError> {
        self.oscillator.core_mhz = Some(mhz);
        self.clock()?;
        self.external_memory()
            .as_ref()
            .map_or(Ok(()), Sdram::check)
            .map_err(|error| self.invalid(error.to_string()))?;
        Ok(self)
    }

    /// The board's core: what its file chooses, and for the rest what its memories have room for.
    pub fn core(&self) -> Config {
        self.core_with(&CoreChoices::default())
    }

    /// The board's core, changed by further `choices`. It need not fit the board any longer.
    pub fn core_with(&self, choices: &CoreChoices) -> Config {
        let on_chip = fit::largest(&self.device, &self.choices);
        match self.external_memory() {
            Some(sdram) => fit::external(&self.device, on_chip.with_external(sdram), choices),
            None => choices.over(on_chip),
        }
    }

    /// Refuses a core that is too big for the board, or is for another memory than it has in use.
    pub fn check_fit(&self, core: &Config) -> Result<(), BoardError> {
        if core.external.map(|external| external.sdram) != self.external_memory() {
            return Err(self.invalid("the core is not for this board's memory and clock".into()));
        }
        fit::check(&self.device, core).map_err(|problem| self.invalid(problem))
    }

    fn external_memory(&self) -> Option<Sdram> {
        Some(Sdram { chip: self.sdram_in_use()?.chip, khz: self.clock().ok()?.khz() })
    }

    fn sdram_in_use(&self) -> Option<&Memory> {
        self.sdram.as_ref().filter(|_| self.external)
    }

    /// The core's clock, as near to the one asked for as the device can make it.
    pub fn clock(&self) -> Result<Clock, BoardError> {
        Clock::new(self.device.family, &self.oscillator, self.uart.baud, self.external)
            .map_err(|problem| self.invalid(problem))
    }

    /// The commands that turn a design into a bitstream.
    pub(crate) fn flow(&self, seed: u32) -> Result<Flow, BoardError> {
        Flow::new(&self.device, self.clock()?.mhz, seed).map_err(|problem| self.invalid(problem))
    }

    fn invalid(&self, problem: String) -> BoardError {
        BoardError::Invalid { board: self.name.clone(), problem }
    }
}
