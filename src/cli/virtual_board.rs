//! `redgen virtual-board`

use std::io;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use redgen::virtual_board::VirtualBoard;

use super::console;
use super::program::ProgramArgs;
use super::report::Report;

/// How often the LEDs are looked at.
const FRAME: Duration = Duration::from_millis(20);

/// Run a whole board in Verilator, with its UART on a pseudo-terminal
///
/// Prints the path of the port, for `redgen load` or a terminal, and shows the LEDs as they change.
/// Type a number to hold down the buttons that are its bits, or `r` to press reset.
/// Runs until Ctrl-C, or for --max-cycles.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    redgen virtual-board blink.hs\n  \
    redgen load queens.hs --port /dev/pts/3   (from another terminal)")]
pub struct Args {
    #[command(flatten)]
    program: ProgramArgs,
}

pub fn main(Args { program }: Args) -> Result<()> {
    let board = program.board()?;
    let image = program.image(&board)?;
    program.report(&Report::new(&image))?;
    let spinner = console::spinner();
    let on_build = || console::spin(&spinner, "Building this board with Verilator, once");
    let mut running = VirtualBoard::start(&image, &board, on_build)?;
    drop(spinner);
    console::print(format!("{}\n", running.port()))?;

    let (sender, lines) = mpsc::sync_channel(0);
    thread::spawn(move || {
        io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    let khz = board.clock()?.khz() as f64;
    let (mut buttons, mut leds) = (0, 0);
    loop {
        thread::sleep(FRAME);
        let line = lines.try_recv().unwrap_or_default();
        buttons = line.trim().parse().unwrap_or(buttons);
        let glance = running.glance(line.trim() == "r", buttons)?;
        if glance.leds != leds {
            leds = glance.leds;
            let lamp = |bit| if leds >> bit & 1 == 0 { '.' } else { '*' };
            let lamps: String = (0..board.leds.pins.len()).rev().map(lamp).collect();
            console::tell(format!("{:10.1} ms  LEDs {lamps}", glance.cycle as f64 / khz));
        }
        if program.max_cycles.is_some_and(|limit| glance.cycle >= limit) {
            return Ok(());
        }
    }
}
