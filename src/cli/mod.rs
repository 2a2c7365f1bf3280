//! The command line: a thin shell over the library, with one file for each command.

// The commands.
mod boards;
mod build;
mod compile;
mod cosim;
mod doctor;
mod load;
mod place;
mod profile;
mod run;
mod verilog;
mod view;
mod virtual_board;

// What they share.
mod console;
mod design;
mod exit;
mod fault;
mod program;
mod report;
mod runner;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

const EXAMPLES: &str = "\
Examples:
  redgen run queens.hs                         run on the reference simulator
  redgen view queens.hs -o queens.html         step through the run in a browser
  redgen cosim queens.hs                       hold the RTL to it, cycle by cycle
  redgen verilog queens.hs --board ulx3s-85f   write a design to rtl-out/queens
  redgen build queens.hs --board ulx3s-85f     make a bitstream
  redgen load other.hs --port /dev/ttyUSB0     run another program on that board

Exit codes:
  0 done              2 wrong usage       4 the RTL and the reference differ
  1 wrong input       3 run-time fault    5 an outside tool is missing or failed";

/// Compiles F-lite, a lazy subset of Haskell, and generates the hardware that runs it
#[derive(Parser)]
#[command(name = "redgen", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    View(view::Args),
    Compile(compile::Args),
    Profile(profile::Args),
    Verilog(verilog::Args),
    Cosim(cosim::Args),
    Build(build::Args),
    Place(place::Args),
    Load(load::Args),
    VirtualBoard(virtual_board::Args),
    Boards(boards::Args),
    /// List the outside tools that are found, missing or too old
    #[command(
        after_help = "Examples:\n  redgen doctor\n  REDGEN_YOSYS=/opt/bin/yosys redgen doctor"
    )]
    Doctor,
    /// Print a completion script for a shell
    #[command(after_help = "Examples:\n  source <(redgen completions bash)\n  \
        redgen completions fish > ~/.config/fish/completions/redgen.fish")]
    Completions {
        shell: clap_complete::Shell,
    },
}

pub fn main() -> ExitCode {
    let command = Cli::parse().command;
    exit::handle_interrupts();
    exit::code(dispatch(command))
}

fn dispatch(command: Command) -> Result<()> {
    match command {
        Command::Run(args) => run::main(args),
        Command::View(args) => view::main(args),
        Command::Compile(args) => compile::main(args),
        Command::Profile(args) => profile::main(args),
        Command::Verilog(args) => verilog::main(args),
        Command::Cosim(args) => cosim::main(args),
        Command::Build(args) => build::main(args),
        Command::Place(args) => place::main(args),
        Command::Load(args) => load::main(args),
        Command::VirtualBoard(args) => virtual_board::main(args),
        Command::Boards(args) => boards::main(args),
        Command::Doctor => doctor::main(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "redgen", &mut script);
            console::print(script)
        }
    }
}
