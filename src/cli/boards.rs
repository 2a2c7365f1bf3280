//! `redgen boards`

use anyhow::Result;
use redgen::board::Board;

use super::console;

/// List the boards, each with its core
#[derive(clap::Args)]
pub struct Args {
    /// Check and list only these boards
    #[arg(value_name = "NAME|FILE.toml")]
    boards: Vec<String>,
}

pub fn main(Args { mut boards }: Args) -> Result<()> {
    if boards.is_empty() {
        boards.extend(Board::names().into_iter().map(String::from));
    }
    let headings = ["NAME", "MHZ", "INT", "HEAP", "STACK", "TEMPLATES", "DEVICE", "BOARD"];
    let mut rows = vec![headings.map(String::from)];
    for name in boards {
        let board = Board::find(&name)?;
        let core = board.core();
        rows.push([
            name,
            format!("{:.1}", board.clock()?.mhz),
            core.int_width.to_string(),
            core.heap.to_string(),
            core.stack.to_string(),
            core.templates.to_string(),
            board.device.part.to_string(),
            board.description,
        ]);
    }
    console::print(console::table(&rows))
}
