//! The commands and the board file that the manual shows.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs};

use redgen::board::Board;

use crate::{Desk, Ran, in_repository};

/// The blocks of one language on a page.
fn blocks(page: &Path, language: &str) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let opening = format!("```{language}\n");
    text.split(&opening).skip(1).map(|rest| rest.split("```").next().unwrap().to_owned()).collect()
}

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(in_repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    let docs = docs.filter(|path| path.extension().is_some_and(|it| it == "md"));
    let mut pages: Vec<_> = docs.chain([in_repository("README.md")]).collect();
    pages.sort();
    pages
}

fn board_file() -> String {
    blocks(&in_repository("docs/adding-a-board.md"), "toml").remove(0)
}

fn shell(desk: &Desk, line: &str) -> Ran {
    let binaries = Path::new(env!("CARGO_BIN_EXE_redgen")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), env::var("PATH").unwrap());
    desk.command("bash -e -o pipefail -c").arg(line).env("PATH", path).output().unwrap().into()
}

/// Flags that redgen does not know are refused before `--help` is heeded.
fn check_flags(desk: &Desk, line: &str) {
    let (_, arguments) = line.split_once("redgen ").unwrap();
    let arguments = arguments.split(['#', '&', '>', '(', ')']).next().unwrap();
    desk.run(&format!("redgen {arguments} --help")).ok();
}

/// Runs each page's commands in order, on a desk of its own. A comment can say that one needs a
/// board, or takes minutes; then only its flags are checked.
fn follow_the_manual(patient: bool) {
    for page in pages() {
        let desk = Desk::new("");
        symlink(in_repository("programs"), desk.path("programs")).unwrap();
        desk.write("mine.toml", board_file());
        for line in blocks(&page, "sh").concat().lines() {
            let line = line.replace("cargo run --release --", "redgen");
            let comment = line.split_once(" # ").map_or("", |(_, comment)| comment);
            match line.split(' ').find(|word| !word.contains('=')).unwrap_or_default() {
                // These run the tests, or are what `scripts/check-install` runs.
                "cargo" => assert!(line.contains("cargo test") || line.contains("cargo install")),
                script if script.starts_with("scripts/") => assert!(in_repository(script).exists()),
                _ if comment.contains("needs a board") => check_flags(&desk, &line),
                _ if comment.contains("minutes") && !patient => check_flags(&desk, &line),
                _ => {
                    let ran = shell(&desk, &line);
                    assert_eq!(ran.code, Some(0), "{}: {line}\n{}", page.display(), ran.err);
                }
            }
        }
    }
}

#[test]
fn the_commands_work() {
    follow_the_manual(false);
}

#[test]
#[ignore = "makes bitstreams; scripts/campaign manual"]
fn the_commands_that_take_minutes_work() {
    follow_the_manual(true);
}

#[test]
fn the_help_of_every_command_has_examples() {
    let desk = Desk::new("");
    let overview = desk.run("redgen --help").ok();
    let listed = overview.split("Commands:\n").nth(1).unwrap().lines();
    let commands = listed.map_while(|line| line.split_whitespace().next());
    for command in commands.filter(|&command| command != "help") {
        let help = desk.run(&format!("redgen {command} --help")).ok();
        let (_, examples) = help.split_once("Examples:\n").unwrap_or_else(|| panic!("{help}"));
        examples.lines().for_each(|line| check_flags(&desk, line));
    }
}

#[test]
fn every_link_leads_to_a_file() {
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let prose: String = text.split('`').step_by(2).collect();
        let targets = prose.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(page.with_file_name(target).exists(), "{}: {target}", page.display());
        }
    }
}

#[test]
fn the_board_file_shows_every_table() {
    let board = Board::parse("mine.toml", &board_file()).unwrap();
    assert!(
        [board.reset, board.leds, board.buttons, board.tied]
            .iter()
            .all(|group| !group.pins.is_empty())
    );
    assert!(board.choices.templates.is_some());
}
