//! `redgen boards`

use anyhow::Result;
use redgen::board::Board;

use super::console;

/// List the boards, each with its core and the nodes of its external heap
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  redgen boards\n  redgen boards mine.toml")]
pub struct Args {
    /// Check and list only these boards
    #[arg(value_name = "NAME|FILE.toml")]
    boards: Vec<String>,
}

pub fn main(Args { mut boards }: Args) -> Result<()> {
    if boards.is_empty() {
        boards.extend(Board::names().into_iter().map(String::from));
    }
    let headings =
        ["NAME", "MHZ", "INT", "HEAP", "STACK", "TEMPLATES", "EXTERNAL", "DEVICE", "BOARD"];
    let mut rows = vec![headings.map(String::from)];
    for name in boards {
        let board = Board::find(&name)?;
        let core = board.core();
        let external = board.clone().with_external_heap().map(|board| board.core().heap);
        rows.push([
            name,
            format!("{:.1}", board.clock()?.mhz),
            core.int_width.to_string(),
            core.heap.to_string(),
            core.stack.to_string(),
            core.templates.to_string(),
            external.map_or("-".into(), |heap| heap.to_string()),
            board.device.part.to_string(),
            board.description,
        ]);
    }
    console::print(console::table(&rows))
}
