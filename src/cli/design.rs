//! The flags of every command that writes a design.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use redgen::board::Board;
use redgen::devices::Bench;
use redgen::machine::Image;
use redgen::rtl::{Design, Expected, Prefix};

use super::exit::Usage;
use super::program::ProgramArgs;

#[derive(clap::Args)]
pub struct DesignArgs {
    /// The design's folder [default: rtl-out/NAME]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// What the names of modules and their files start with
    #[arg(long, value_name = "NAME", default_value = "redgen")]
    prefix: Prefix,
    /// What the testbench gives the program as its input [default: nothing]
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// The most that the core's clock may be, in place of the board's own figure
    #[arg(long, value_name = "MHZ", requires = "board")]
    clock: Option<f64>,
    #[command(flatten)]
    pub program: ProgramArgs,
}

/// A design, and what it was made of.
pub struct Made {
    pub board: Board,
    pub image: Image,
    pub expected: Expected,
    pub design: Design,
}

impl DesignArgs {
    pub fn folder(&self) -> Result<PathBuf> {
        let stem = self.program.path.file_stem().and_then(|stem| stem.to_str());
        let name = stem.map(|stem| if stem == "-" { "stdin" } else { stem });
        match (&self.output, name.filter(|name| !name.starts_with('.'))) {
            (Some(folder), _) if folder == "-" || folder.is_file() => {
                bail!(Usage(format!("a design needs a folder, and {} is none", folder.display())))
            }
            (Some(folder), _) => Ok(folder.clone()),
            (None, Some(name)) => Ok(Path::new("rtl-out").join(name)),
            (None, None) => bail!(Usage("name the design's folder with -o".into())),
        }
    }

    pub fn make(&self) -> Result<Made> {
        let mut board = self.program.board()?;
        if let Some(mhz) = self.clock {
            board = board.with_clock(mhz)?;
        }
        self.program.keep(|| self.input.iter().cloned().collect())?;
        let image = self.program.image(&board)?;
        let read = |path: &PathBuf| {
            fs::read(path).with_context(|| format!("cannot read {}", path.display()))
        };
        let input = self.input.as_ref().map(read).transpose()?.unwrap_or_default();
        let mut devices = Bench::new(&input[..], io::sink());
        devices.khz = board.clock()?.khz();
        let cycles = self.program.max_cycles.unwrap_or(Expected::USUAL_CYCLES);
        let expected = Expected::record(&image, &mut devices, cycles);
        let named = self.program.board.is_some().then_some(&board);
        let design = Design::new(&image, &expected, named, &self.prefix)?;
        Ok(Made { board, image, expected, design })
    }
}
