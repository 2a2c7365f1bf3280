//! Damaged input for every parser. It may be accepted or refused, but must not cause a panic.

use std::fs;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use redgen::board::Board;
use redgen::compile::{Options, compile};
use redgen::devices::Bench;
use redgen::machine::{Bits, Config, Encoding};
use redgen::sim::Simulator;
use redgen::source::Source;

use crate::{core, in_repository, runner};

const ODD_WORDS: &str = "0 1 -1 255 65536 4294967295 9223372036854775807 99999999999999999999 \
    0.0 1e308 1e-9 nan inf 0x ( ) [ ] { } {- -} \" ' \\ ` , ; | @ ~ ! _ .. = -> :: \t \r \n \0 é 𝛌 \
    \u{feff} where let in of do data import module infixl";

/// One of a folder's files, with a few words dropped, swapped, replaced or put in.
fn damaged(folders: &[&str], extension: &str) -> impl Strategy<Value = String> + use<> {
    let entries = folders.iter().flat_map(|folder| fs::read_dir(in_repository(folder)).unwrap());
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == extension));
    paths.sort();
    let odd = select(ODD_WORDS.split(' ').collect::<Vec<_>>());
    (select(paths), vec((0..6, any::<[Index; 2]>(), odd), 1..4)).prop_map(|(path, edits)| {
        let text = fs::read_to_string(path).unwrap();
        let characters: Vec<_> = text.chars().collect();
        let runs = characters.chunk_by(|a, b| a.is_alphanumeric() && b.is_alphanumeric());
        let mut words: Vec<String> = runs.map(String::from_iter).collect();
        for (edit, places, odd) in edits {
            let [here, there] = places.map(|place| place.index(words.len()));
            let next = |wanted: fn(char) -> bool, from| {
                (from..words.len()).find(|&at| words[at].starts_with(wanted)).unwrap_or(from)
            };
            let names = [here, there].map(|from| next(char::is_alphabetic, from));
            let number = next(char::is_numeric, here);
            match edit {
                0 => words[here].clear(),
                1 => words.swap(here, there),
                2 => words.insert(here, odd.into()),
                3 => words[number] = odd.into(),
                _ => words[names[0]] = words[names[1]].clone(),
            }
        }
        words.concat()
    })
}

/// What is accepted is seldom well typed, and must keep the machine's invariants all the same.
#[test]
fn damaged_programs_are_refused_or_run() {
    let texts = damaged(&["programs", "programs/bench", "tests/language/haskell"], "fl");
    let result = runner("INPUTS", 100).run(&(texts, 0..3u8), |(text, level)| {
        let config = Config { heap: 512, ..core("scarce") };
        match compile(&Source::from_text("damaged.fl", text), &config, &Options::at_level(level)) {
            Ok(image) => {
                let mut bench = Bench::new(&b"1 + 2\n"[..], Vec::new());
                Simulator::new(&image).checked().run(&mut bench, 5000);
            }
            Err(error) => prop_assert!(error.to_string().starts_with("damaged.fl"), "{error}"),
        }
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
}

#[test]
fn damaged_board_files_are_refused_or_usable() {
    let result = runner("INPUTS", 1000).run(&damaged(&["boards"], "toml"), |text| {
        match Board::parse("damaged", &text) {
            Ok(board) => drop((board.check_fit(&board.core()), board.clock(), board.flow(1))),
            Err(error) => prop_assert!(!error.to_string().is_empty()),
        }
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
}

#[test]
fn any_word_of_an_image_is_refused_or_decoded() {
    let encoding = Encoding::new(Config::default());
    let width = encoding.template.width;
    let result = runner("INPUTS", 1000).run(&vec(0..width as usize, 0..150), |ones| {
        let mut word = Bits::zero(width);
        ones.iter().for_each(|bit| word.0[bit / 32] |= 1 << (bit % 32));
        if let Some(template) = encoding.decode(&word) {
            prop_assert!(template.otherwise < Config::default().templates);
        }
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
}
