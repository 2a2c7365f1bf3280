//! Tests the tests: plants faults in the RTL, one at a time, and sees whether any program
//! notices.
//!
//! All the faults go into one model, each behind a switch, so there is one build for a core.
//! The seed that the model is started with chooses the one that is on. Each round tries only
//! the faults that those before it have not caught.

use std::collections::{BTreeMap, BTreeSet};
use std::env;

use proptest::strategy::{Strategy, ValueTree};
use redgen::compile::compile;
use redgen::cosim::{CosimError, Options};
use redgen::machine::{Config, Image};
use redgen::rtl::{Files, core::files};
use redgen::source::Source;
use redgen::tools::ToolError;

use crate::assembled::assembled;
use crate::corners::{MAX_CYCLES, corners, rough};
use crate::oracle::INPUT;
use crate::random::Programs;
use crate::{core, in_lock_step, runner};

/// A core, whether its memory stalls at random, and how many programs it tries. The cheap rounds
/// come first. Only the SDRAM's model, which is slow to start, shows a fault in a miss's timing.
const ROUNDS: [(&str, bool, usize); 5] = [
    ("wide", true, 8),
    ("external", true, 8),
    ("external", false, 4),
    ("external", true, usize::MAX),
    ("wide", true, usize::MAX),
];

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

/// A fault's file and its wrong statement.
struct Fault {
    name: String,
    /// The same in every core, whose widths and offsets differ.
    shape: (String, usize),
}

/// The core with every fault in it. The seed that turns one on is its place, counted from 1.
fn plant(config: &Config) -> (Files, Vec<Fault>) {
    let (mut rtl, mut faults) = (files(config).unwrap(), Vec::<Fault>::new());
    for (file, text) in &mut rtl {
        let mut skipping = false;
        let plant_in = |line: &str| {
            // What only synthesis sees is left to the test of the netlist.
            if line.starts_with('`') {
                skipping = line.ends_with("SYNTHESIS") || line.ends_with("YOSYS");
            }
            let Some((target, value, wrong)) = slip(line).filter(|_| !skipping) else {
                return if line == ");" { SWITCH.into() } else { format!("{line}\n") };
            };
            let name = format!("{file}: {target}{wrong};");
            let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
            let letters = name.replace(char::is_numeric, "");
            let earlier = faults.iter().filter(|other| other.shape.0 == letters).count();
            faults.push(Fault { name, shape: (letters, earlier) });
            format!("{target}planted == {} ? ({wrong}) : ({value});\n", faults.len())
        };
        *text = text.lines().map(plant_in).collect();
    }
    (rtl, faults)
}

/// The corners, the assembled templates, and some random programs.
fn images(config: &Config, count: usize) -> Vec<Image> {
    let mut runner = runner("PLANTED_PROGRAMS", 80);
    let random = (0..runner.config().cases).map(|_| {
        let programs = Programs { widths: &[config.int_width], effects: true };
        let text = programs.new_tree(&mut runner).unwrap().current().text();
        compile(&Source::from_text("random.fl", text), config, &Default::default()).unwrap()
    });
    let corners = corners(config).into_iter().map(|corner| corner.image);
    let assembled = assembled(config).into_iter().map(|(_, image)| image);
    corners.chain(assembled).chain(random).take(count).collect()
}

/// Gives each fault, and whether a program notices it in this round.
fn hunt(
    (name, stalls, count): (&str, bool, usize),
    wanted: impl Fn(&Fault) -> bool,
) -> Vec<(Fault, bool)> {
    let config = &core(name);
    let (rtl, faults) = plant(config);
    let faults: Vec<_> = (1..).zip(faults).filter(|(_, fault)| wanted(fault)).collect();
    if faults.is_empty() {
        return Vec::new();
    }
    let mut images: Vec<_> = images(config, count).into_iter().enumerate().collect();
    let notices = |seed: u32, (n, image): &(usize, Image)| {
        let options = Options { seed, stalls, rtl: Some(rtl.clone()), ..rough(*n) };
        match in_lock_step(image, &options, INPUT, MAX_CYCLES) {
            Ok(_) => false,
            // A model of memory stops the simulation if its rules are broken.
            Err(CosimError::Mismatch(_) | CosimError::Tool(ToolError::Failed { .. })) => true,
            Err(error) => panic!("fault {seed}: {error}"),
        }
    };
    let mut innocent = BTreeSet::new();
    let try_one = |(seed, fault): (u32, Fault)| {
        let witness = images.iter().position(|image| notices(seed, image));
        if let Some(at) = witness {
            let is_new = innocent.insert(images[at].0);
            assert!(!(is_new && notices(0, &images[at])), "the model differs with no fault on");
            // Neighbouring faults tend to show in the same program.
            images[..=at].rotate_right(1);
        }
        if witness.is_none() && count == usize::MAX {
            println!("unnoticed on `{name}`: {}", fault.name);
        }
        (fault, witness.is_some())
    };
    faults.into_iter().map(try_one).collect()
}

/// The lines of `harmless.txt` that name a fault: its file, and how its statement ends.
fn excuses() -> impl Iterator<Item = &'static str> {
    include_str!("harmless.txt").lines().filter(|line| line.starts_with("redgen_"))
}

fn names(excuse: &str, fault: &Fault) -> bool {
    let (file, ending) = excuse.split_once(' ').unwrap();
    fault.name.starts_with(file) && fault.name.ends_with(&format!(" {ending}"))
}

#[test]
#[ignore = "slow; scripts/campaign planted"]
fn planted_faults_are_caught() {
    let words = env::var("FAULTS").unwrap_or_default();
    let is_chosen = |fault: &Fault| words.split(',').any(|word| fault.name.contains(word));
    let (mut caught, mut survivors) = (BTreeSet::new(), BTreeMap::new());
    for round in ROUNDS {
        let wanted = |fault: &Fault| {
            let harmless = excuses().any(|excuse| names(excuse, fault));
            is_chosen(fault) && !harmless && !caught.contains(&fault.shape)
        };
        for (fault, noticed) in hunt(round, wanted) {
            if noticed {
                survivors.remove(&fault.shape);
                caught.insert(fault.shape);
            } else {
                survivors.insert(fault.shape, fault.name);
            }
        }
        println!("after {round:?}: {} caught, {} left", caught.len(), survivors.len());
    }
    let (caught, harmless) = (caught.len(), excuses().count());
    println!("planted: {caught} caught, {} survive, {harmless} are harmless", survivors.len());
    assert!(caught > 0 && survivors.is_empty(), "{:#?}", survivors.values());
}

#[test]
fn each_excuse_names_one_fault() {
    let faults: Vec<_> = ROUNDS.iter().flat_map(|(name, ..)| plant(&core(name)).1).collect();
    for excuse in excuses() {
        let named = faults.iter().filter(|fault| names(excuse, fault));
        let shapes: BTreeSet<_> = named.map(|fault| &fault.shape).collect();
        assert_eq!(shapes.len(), 1, "in harmless.txt: {excuse}");
    }
}
