//! `redgen build`

use std::path::Path;

use anyhow::{Result, bail};
use redgen::bitstream::{Build, Figures};
use redgen::board::Board;
use redgen::tools::{self, Tool};

use super::console;
use super::design::{DesignArgs, Made};
use super::exit::Usage;
use super::report::Report;

/// Make a bitstream for a board: synthesis, place and route, and packing
///
/// Fails if the design does not fit or timing is not met. Logs go to DIR/build.
#[derive(clap::Args)]
#[command(mut_arg("board", |board| board.required(true).help("The board to build for")))]
#[command(after_help = "Examples:\n  \
    redgen build blink.hs --board ulx3s-85f --flash\n  \
    redgen build blink.hs --board arty-a7-100t --synthesis-only")]
pub struct Args {
    /// The seed for placement; another may meet timing where one does not
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u32,
    /// Stop after Yosys, and report the resources
    #[arg(long, conflicts_with = "flash")]
    synthesis_only: bool,
    /// Send the bitstream to the board with openFPGALoader
    #[arg(long)]
    flash: bool,
    #[command(flatten)]
    design: DesignArgs,
}

pub fn main(args: Args) -> Result<()> {
    let Made { board, image, design, .. } = args.design.make()?;
    if args.flash {
        if board.programmer.is_none() {
            bail!(Usage(format!("--flash needs a `programmer` in the file of {}", board.name)));
        }
        Tool::OpenFpgaLoader.find()?;
    }
    let folder = args.design.folder()?;
    design.write(&folder)?;

    let mut build = Build::new(&folder, &board, args.seed)?;
    let spinner = console::spinner();
    console::spin(&spinner, "Checking the tools; a YoWASP tool is slow the first time");
    let mut progress = |tool: Tool, line: &str| match line.trim() {
        "" => console::spin(&spinner, tool.name()),
        line => spinner.set_message(format!("{tool}: {line}")),
    };
    let built = match args.synthesis_only {
        true => build.synthesise(&mut progress),
        false => build.complete(&mut progress),
    };
    drop(spinner);
    if build.figures.luts.is_some() {
        console::tell(summary(&board, &build.figures).trim_end());
    }
    let mut report = Report::new(&image);
    report.build = Some(build.figures.clone());
    args.design.program.report(&report)?;
    built?;

    match (&build.figures.bitstream, &board.programmer) {
        (Some(bitstream), Some(name)) if args.flash => flash(name, bitstream)?,
        (Some(bitstream), Some(name)) => {
            let words = ["openFPGALoader", "--board", name, &bitstream.to_string_lossy()];
            console::tell(format!("\nTo send it to the board:\n  {}", shlex::try_join(words)?));
        }
        _ => {}
    }
    Ok(())
}

fn flash(programmer: &str, bitstream: &Path) -> Result<()> {
    let mut command = Tool::OpenFpgaLoader.command()?;
    command.args(["--board", programmer]).arg(std::path::absolute(bitstream)?);
    Ok(tools::run(&mut command, |line| console::tell(line))?)
}

fn summary(board: &Board, figures: &Figures) -> String {
    let share = |used: Option<u32>, present: u32| {
        let used = used.unwrap_or(0);
        format!("{used} of {present} ({:.0}%)", 100.0 * used as f64 / present as f64)
    };
    let mut rows = vec![
        ["LUTs".into(), share(figures.luts, board.device.luts)],
        ["Block RAMs".into(), share(figures.block_rams, board.device.block_rams)],
        ["Clock".into(), format!("{:.2} MHz", figures.clock_mhz)],
        [
            "Fmax".into(),
            figures.fmax_mhz.map_or("unverified".into(), |mhz| format!("{mhz:.2} MHz")),
        ],
    ];
    rows.extend(
        figures.bitstream.iter().map(|path| ["Bitstream".into(), path.display().to_string()]),
    );
    console::table(&rows)
}
