//! Tests the tests: plants faults in the RTL, one at a time, and sees whether any program
//! notices.
//!
//! All the faults go into one model, each behind a switch, so there is only one build. The seed
//! that the model is started with chooses the one that is on.

use proptest::strategy::{Strategy, ValueTree};
use redgen::compile::{self, compile};
use redgen::cosim::{CosimError, Options};
use redgen::machine::Image;
use redgen::rtl::core::files;
use redgen::source::Source;

use crate::corners::{MAX_CYCLES, corners, rough};
use crate::oracle::INPUT;
use crate::random::Programs;
use crate::{core, in_lock_step, in_repository, runner, setting};

/// The first of these that an assignment has is its fault.
const SLIPS: [(&str, &str); 9] = [
    (" && ", " || "),
    (" || ", " && "),
    (" == ", " != "),
    (" != ", " == "),
    (" + ", " - "),
    (" - ", " + "),
    (" ^ ", " | "),
    (" & ", " | "),
    (" ? ", " == 1'b0 ? "),
];

/// Verilator's seed is one more than the co-simulation's, so seed 0 turns no fault on.
const SWITCH: &str = ");\n  integer planted;\n  \
    initial if ($value$plusargs(\"verilator+seed+%d\", planted)) planted = planted - 1;\n";

/// An assignment on one line, as what comes before its value, the value, and a wrong value.
fn slip(line: &str) -> Option<(&str, &str, String)> {
    let alone = |it: &&str| !it.contains([';', '/']) && it.matches(" = ").count() <= 1;
    let statement = line.strip_suffix(';').filter(alone).filter(|it| !it.contains("param"))?;
    let sign = statement.find(" = ").map(|at| at + 3).or(statement.rfind(" <= ").map(|at| at + 4));
    let (target, value) = statement.split_at(sign?);
    // Widths and indices must stay as they are.
    let outside_brackets = |&at: &usize| {
        value[..at].matches(['[', '{']).count() == value[..at].matches([']', '}']).count()
    };
    let wrong = SLIPS.iter().find_map(|(right, wrong)| {
        let at = value.match_indices(right).map(|it| it.0).find(outside_brackets)?;
        Some([&value[..at], wrong, &value[at + right.len()..]].concat())
    });
    Some((target, value, wrong.unwrap_or(format!("~({value})"))))
}

/// The corners, and then some random programs.
fn images() -> Vec<Image> {
    let (mut runner, config) = (runner("PLANTED_PROGRAMS", 80), core("scarce"));
    let random = (0..runner.config().cases).map(|_| {
        let programs = Programs { widths: &[config.int_width], effects: true };
        let text = programs.new_tree(&mut runner).unwrap().current().text();
        compile(&Source::from_text("random.fl", text), &config, &compile::Options::default())
    });
    corners().into_iter().map(|corner| corner.image).chain(random.map(Result::unwrap)).collect()
}

#[test]
#[ignore = "slow; scripts/campaign planted"]
fn planted_faults_are_caught() {
    let mut rtl = files(&core("scarce")).unwrap();
    let mut faults = vec!["none".to_string()];
    for (name, text) in &mut rtl {
        let mut skipping = false;
        let plant = |line: &str| {
            // What only synthesis sees is left to the test of the netlist.
            if line.starts_with('`') {
                skipping = line == "`ifdef SYNTHESIS" || line == "`ifndef SYNTHESIS";
            }
            let Some((target, value, wrong)) = slip(line).filter(|_| !skipping) else {
                return if line == ");" { SWITCH.into() } else { format!("{line}\n") };
            };
            faults.push(format!("{name}: {}{wrong};", target.trim_start()));
            format!("{target}planted == {} ? ({wrong}) : ({value});\n", faults.len() - 1)
        };
        *text = text.lines().map(plant).collect();
    }

    let mut images: Vec<_> = images().into_iter().enumerate().collect();
    let mut survivors = Vec::new();
    let chosen = (0..).zip(&faults).step_by(setting("EVERY", 1) as usize);
    let tried = chosen.clone().count();
    for (seed, fault) in chosen {
        let notices = |(n, image): &(usize, Image)| {
            let options = Options { seed, rtl: Some(rtl.clone()), ..rough(*n) };
            match in_lock_step(image, &options, INPUT, MAX_CYCLES) {
                Ok(_) => false,
                Err(CosimError::Mismatch(_)) => true,
                Err(error) => panic!("{fault}: {error}"),
            }
        };
        match images.iter().position(notices) {
            // Neighbouring faults tend to show in the same program.
            Some(at) => images[..=at].rotate_right(1),
            None => {
                println!("{seed} survives: {fault}");
                survivors.push(fault.as_str());
            }
        }
        assert_eq!(survivors.first(), Some(&"none"), "the model differs with no fault on");
    }
    println!(
        "{} faults, {} tried, {} caught",
        faults.len() - 1,
        tried - 1,
        tried - survivors.len()
    );
    let harmless = std::fs::read_to_string(in_repository("tests/verify/harmless.txt")).unwrap();
    survivors.retain(|fault| *fault != "none" && !harmless.lines().any(|line| line == *fault));
    assert!(survivors.is_empty(), "{survivors:#?}");
}
