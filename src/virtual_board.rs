//! A board in Verilator: the whole generated top level, with its UART on a pseudo-terminal.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{ChildStdout, Stdio};

use tempfile::TempDir;

use crate::board::{Board, BoardError, Group, Level};
use crate::devices::Bench;
use crate::machine::Image;
use crate::rtl::{self, Design, DesignError, Expected, Files, Prefix};
use crate::tools::{self, Running, ToolError};

#[derive(Debug, thiserror::Error)]
pub enum VirtualBoardError {
    #[error(transparent)]
    Board(#[from] BoardError),
    #[error(transparent)]
    Design(#[from] DesignError),
    #[error(transparent)]
    Tool(#[from] ToolError),
}

/// Runs until it is dropped.
pub struct VirtualBoard {
    process: Running,
    answers: BufReader<ChildStdout>,
    board: Board,
    port: String,
    _folder: TempDir,
}

/// What the board showed at one moment of simulated time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Glance {
    pub cycle: u64,
    /// A bit for each LED that is lit.
    pub leds: u16,
    /// When a host first sent anything.
    pub first_byte: Option<u64>,
}

impl VirtualBoard {
    /// Powers up `board`, with `image` as its built-in program.
    /// `on_build` is called before a slow build.
    pub fn start(
        image: &Image,
        board: &Board,
        on_build: impl FnOnce(),
    ) -> Result<VirtualBoard, VirtualBoardError> {
        let no_testbench = Expected::record(image, &mut Bench::new(io::empty(), io::sink()), 0);
        let design = Design::new(image, &no_testbench, Some(board), &Prefix::default())?;
        let files_in = |extension: &str| -> Files {
            let wanted = |name: &str| name.ends_with(extension) && name != "redgen_tb.v";
            design.files.clone().into_iter().filter(|(name, _)| wanted(name)).collect()
        };
        let mut files = files_in(".v");
        let harness = include_str!("../testbenches/virtual_board.cpp");
        files.push(("virtual_board.cpp".into(), harness.into()));
        let mut top = "redgen_top";
        if image.config().external.is_some() {
            files.push(rtl::top_with_chip(image.config(), board)?);
            top = "redgen_virtual";
        }
        let defines = format!(
            "-DBIT_CYCLES={} -DRESETS={} -DBUTTONS={} -DLEDS={}",
            board.clock()?.bit_cycles,
            board.reset.pins.len(),
            board.buttons.pins.len(),
            board.leds.pins.len()
        );
        let flags = ["--top-module", top, "-DNO_PLL", "-CFLAGS", &defines];
        let mut command = tools::randomised(tools::verilate(&files, &flags, on_build)?, 0);

        // The program is read as the model starts, so one build serves them all.
        let folder = tools::scratch(&files_in(".hex"))?;
        command.current_dir(&folder).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = Running::start(&mut command)?;
        let answers = BufReader::new(process.child.stdout.take().expect("it was piped"));
        let mut started = VirtualBoard {
            process,
            answers,
            board: board.clone(),
            port: String::new(),
            _folder: folder,
        };
        started.port = started.answer().map_err(ToolError::io("start the virtual board"))?;
        started.glance(false, 0)?;
        Ok(started)
    }

    /// The path of the serial port.
    pub fn port(&self) -> &str {
        &self.port
    }

    /// Looks at the board, and from now on holds down reset or not, and a button for each bit.
    pub fn glance(&mut self, reset: bool, buttons: u16) -> Result<Glance, ToolError> {
        let resets = levels(&self.board.reset, reset.into());
        let question = format!("{resets} {}\n", levels(&self.board.buttons, buttons));
        let mut ask = || {
            let pipe = self.process.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
            pipe.write_all(question.as_bytes())?;
            self.answer()
        };
        let answer = ask().map_err(ToolError::io("reach the virtual board"))?;
        match answer.split(' ').map_while(|word| word.parse().ok()).collect::<Vec<u64>>()[..] {
            [cycle, leds, first] => Ok(Glance {
                cycle,
                leds: levels(&self.board.leds, leds as u16),
                first_byte: (first != 0).then_some(first),
            }),
            _ => Err(self.process.failed(answer)),
        }
    }

    fn answer(&mut self) -> io::Result<String> {
        (&mut self.answers).lines().next().ok_or(io::ErrorKind::UnexpectedEof)?
    }
}

/// Turns active bits into levels on the pins, or back.
fn levels(group: &Group, bits: u16) -> u16 {
    let levels = if group.active == Level::Low { !bits } else { bits };
    levels & ((1 << group.pins.len()) - 1)
}
