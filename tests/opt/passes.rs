//! Each pass has a program in `passes/`, and a snapshot of what it makes of it.

use std::fs;

use redgen::compile::{Options, stage};
use redgen::machine::Config;
use redgen::opt::STAGES;

use crate::source;

pub fn example(pass: &str) -> String {
    fs::read_to_string(format!("{}/tests/opt/passes/{pass}.fl", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

/// The text after a stage, without the code that prints the result.
pub fn emit(text: &str, name: &str, options: Options) -> String {
    let whole = stage(&source(text), &Config::default(), &options, name).unwrap().text;
    let is_runtime = |part: &str| {
        let name = part.trim_start_matches("-- ");
        [
            "store",
            "compareData",
            "compareSlots",
            "compareNumbers",
            "slotsOf",
            "typeOf",
            "rankOf",
            "print",
        ]
        .iter()
        .any(|prefix| name.starts_with(prefix))
    };
    // Each example's `main` ends by adding 0.
    let shorten =
        |part: &str| match part.split_once(" + 0\n").filter(|_| part.starts_with("(<start>)")) {
            Some((own, _)) => format!("{own} + 0\n  ...\n\n"),
            None => part.to_string(),
        };
    let parts =
        whole.split_inclusive("\n\n").filter(|part| part.starts_with("--") || !is_runtime(part));
    let text: String = parts.map(shorten).collect();
    text.split_inclusive('\n')
        .filter(|line| !(line.starts_with("--") && is_runtime(line)))
        .collect()
}

#[test]
fn each_pass_changes_its_example() {
    for (&previous, &pass) in ["core"].iter().chain(STAGES).zip(STAGES) {
        let [before, after] =
            [previous, pass].map(|it| emit(&example(pass), it, Options::default()));
        assert_ne!(before, after, "{pass}");
        insta::with_settings!({ snapshot_path => "passes", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(pass, after);
        });
    }
}
