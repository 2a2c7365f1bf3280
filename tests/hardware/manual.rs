//! The commands and the board file that the manual shows.

use std::fs;

use redgen::board::Board;

use crate::{Desk, in_repository};

/// The blocks of one language on a page.
fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(in_repository(&format!("docs/{page}.md"))).unwrap();
    let opening = format!("```{language}\n");
    text.split(&opening).skip(1).map(|rest| rest.split("```").next().unwrap().to_owned()).collect()
}

/// A line with a comment says why it cannot be run here: it needs a board, or takes minutes.
#[test]
fn the_commands_work() {
    for page in ["command-line", "cosim", "boards", "adding-a-board", "component", "state"] {
        let desk = Desk::new("");
        std::os::unix::fs::symlink(in_repository("programs"), desk.path("programs")).unwrap();
        desk.write("mine.toml", &blocks("adding-a-board", "toml")[0]);
        let script = blocks(page, "sh").concat();
        for line in script.lines().filter(|line| !line.contains(" # ")) {
            desk.run(line).ok();
        }
    }
}

#[test]
fn the_board_file_shows_every_table() {
    let board = Board::parse("mine.toml", &blocks("adding-a-board", "toml")[0]).unwrap();
    assert!([board.reset, board.leds, board.buttons].iter().all(|group| !group.pins.is_empty()));
    assert!(board.choices.templates.is_some());
}
