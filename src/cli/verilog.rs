//! `redgen verilog`

use anyhow::{Result, bail};

use super::console;
use super::design::{DesignArgs, Made};
use super::report::Report;

/// Write a self-contained design: RTL, program, self-checking testbench and Makefile
///
/// With --board it also has the top level, the loader, the constraints and the build script.
/// The testbench follows the program for --max-cycles, or for 5,000,000. No outside tool is needed.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    redgen verilog queens.hs && make -C rtl-out/queens\n  \
    redgen verilog queens.hs -o ip/queens --prefix queens --check")]
pub struct Args {
    /// Write nothing; print a diff and exit 1 if the folder is out of date
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    design: DesignArgs,
}

pub fn main(args: Args) -> Result<()> {
    let Made { image, expected, design, .. } = args.design.make()?;
    let folder = args.design.folder()?;
    args.design.program.report(&Report::new(&image))?;
    if args.check {
        let diff = design.diff(&folder)?;
        if diff.is_empty() {
            return Ok(());
        }
        // The verdict stands even if nobody reads the diff to its end.
        let _ = console::print(diff);
        bail!("{} is out of date; run the same command without --check", folder.display());
    }
    design.write(&folder)?;
    let part = if expected.done { "all" } else { "the first" };
    console::tell(format!(
        "Wrote {}. `make` there checks {part} {} cycles of the program.",
        folder.display(),
        expected.cycles
    ));
    Ok(())
}
