//! Programs that reach the core's corners, on each of the named configurations.

use std::fs;
use std::process::Command;

use redgen::compile::{Options, compile};
use redgen::cosim::{self, Engine};
use redgen::devices::Bench;
use redgen::machine::{Config, FaultKind, Image};
use redgen::rtl::{Files, core::files};
use redgen::sim::{Outcome, Simulator};
use redgen::source::Source;
use redgen::tools::{self, Tool};
use strum::VariantArray;
use tempfile::TempDir;

use crate::assembled::assembled;
use crate::oracle::INPUT;
use crate::{core, in_lock_step};

pub const MAX_CYCLES: u64 = 2_000_000;

/// A program of `corners.txt`, compiled at one level.
pub struct Corner {
    pub name: String,
    /// What it prints, and then its fault if it has one.
    expected: String,
    pub image: Image,
}

pub fn corners(config: &Config) -> Vec<Corner> {
    let mut corners = Vec::new();
    for section in include_str!("corners.txt").split("\n=== ").skip(1) {
        let (heading, program) = section.split_once('\n').unwrap();
        let (name, expected) = heading.split_once(": ").unwrap();
        let source = Source::from_text(name, program);
        corners.extend([2, 0].map(|level| Corner {
            name: format!("{name} at -O{level}"),
            expected: expected.into(),
            image: compile(&source, config, &Options::at_level(level)).unwrap(),
        }));
    }
    corners
}

/// Most often stalls the devices and the memory, and resets the core in the middle of a first run.
pub fn rough(seed: usize) -> cosim::Options {
    let reset_after = Some(60 + seed as u64 * 37 % 900);
    cosim::Options { seed: seed as u32, stalls: seed % 4 != 3, reset_after, ..Default::default() }
}

/// Holds a core, or other Verilog in its place, to the corners and the assembled templates.
pub fn follow(config: &Config, rtl: Option<Files>, max_cycles: u64) {
    let rtl = rtl.or_else(|| Some(files(config).unwrap()));
    let corners = corners(config).into_iter().map(|corner| (corner.name, corner.image));
    for (seed, (name, image)) in corners.chain(assembled(config)).enumerate() {
        let options = cosim::Options { rtl: rtl.clone(), ..rough(seed) };
        let run = in_lock_step(&image, &options, INPUT, max_cycles);
        run.unwrap_or_else(|error| panic!("{name}, on {config:?}: {error}"));
    }
}

pub fn folder_with(files: &Files) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

pub fn succeeds(command: &mut Command) {
    tools::run(command, |_| ()).unwrap_or_else(|error| panic!("{error}"));
}

/// Allocates, collects, multiplies and prints, in under 64 templates and 8 frames.
fn small_program(config: &Config) -> Image {
    let text = "go 0 (x : _) = x\n\
                go n (x : _) = x `seq` go (n - 1) (let ys = x * 3 `rem` 7 : ys in ys)\n\
                main = st32 0 (48 + go 30 [1]) (putStr [])";
    let options = Options { prs: config.speculation, ..Options::default() };
    compile(&Source::from_text("small.fl", text), config, &options).unwrap()
}

#[test]
fn the_corners_keep_the_invariants_and_reach_every_fault() {
    let (mut faults, mut wrong) = (Vec::new(), Vec::new());
    for Corner { name, expected, image } in corners(&core("scarce")) {
        let mut bench = Bench::new(INPUT, Vec::new());
        let outcome = Simulator::new(&image).checked().run(&mut bench, MAX_CYCLES);
        let mut ended = String::from_utf8(bench.output).unwrap().trim_end().to_string();
        if let Outcome::Fault(fault) = outcome {
            ended += &fault.kind.to_string();
            faults.push(fault.kind);
        }
        if ended != expected {
            wrong.push(format!("{name} gives `{ended}`"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert!(FaultKind::VARIANTS.iter().all(|kind| faults.contains(kind)));
}

#[test]
fn the_rtl_follows_the_corners() {
    // The corners are written for `scarce`, whose heap is too small to be paced.
    ["scarce", "wide"].iter().for_each(|name| follow(&core(name), None, MAX_CYCLES));
}

/// Against the SDRAM every cycle is predicted. Under random latency, every step is.
#[test]
fn the_rtl_follows_the_corners_with_an_external_heap() {
    for (seed, Corner { name, image, .. }) in corners(&core("scarce")).into_iter().enumerate() {
        let on_chip = in_lock_step(&image, &Default::default(), INPUT, MAX_CYCLES).unwrap();
        let templates = image.templates().into_iter().zip(image.notes().to_vec());
        let image = Image::new(core("external"), templates);
        let options = cosim::Options { stalls: seed % 4 < 2, ..rough(seed) };
        let run = in_lock_step(&image, &options, INPUT, 20 * MAX_CYCLES);
        let run = run.unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!(run.output, on_chip.output, "{name}");
        assert_eq!(run.outcome == Outcome::Done, on_chip.outcome == Outcome::Done, "{name}");
    }
}

#[test]
fn no_unknown_bit_reaches_the_state_under_icarus() {
    for name in ["smallest", "narrow", "wide", "wide external"] {
        let options = cosim::Options { engine: Engine::Icarus, ..rough(0) };
        let run = in_lock_step(&small_program(&core(name)), &options, INPUT, MAX_CYCLES);
        assert_eq!(run.unwrap_or_else(|error| panic!("{name}: {error}")).output, b"1");
    }
}

#[test]
#[ignore = "builds eight models; scripts/campaign matrix"]
fn every_named_core_lints_and_runs() {
    for name in
        ["smallest", "narrow", "scarce", "default", "wide", "largest", "external", "wide external"]
    {
        let config = core(name);
        let files = files(&config).unwrap();
        let (folder, mut lint) = (folder_with(&files), Tool::Verilator.command().unwrap());
        lint.current_dir(&folder).args(["--lint-only", "-Wall", "--top-module", "redgen_core"]);
        succeeds(lint.args(files.iter().map(|(name, _)| name)));
        let run = in_lock_step(&small_program(&config), &rough(0), INPUT, MAX_CYCLES);
        assert_eq!(run.unwrap_or_else(|error| panic!("{name}: {error}")).output, b"1");
    }
}

/// Each module of `formal.v` raises `wrong_o` if its subject strays from a plain model. It raises
/// `deep_o` in a state that must be reachable, or the proof would say nothing.
#[test]
fn the_stacks_and_the_queue_match_plain_models() {
    let mut files = files(&core("smallest")).unwrap();
    files.push(("formal.v".into(), include_str!("formal.v").into()));
    let folder = folder_with(&files);
    for (top, cycles) in [("check_lifo", 12), ("check_stack", 10), ("check_queue", 10)] {
        let sat = format!("sat -seq {cycles} -set-at 1 rst_i 1 -prove-skip 1");
        let script = format!(
            "read_verilog -defer formal.v redgen_lifo.v redgen_stack.v redgen_queue.v \
             redgen_store.v redgen_sliced_ram.v redgen_ram.v redgen_mux.v; prep -flatten -top {top}; \
             memory_map; opt -keepdc; dffunmap; \
             {sat} -prove wrong_o 0 -verify; {sat} -prove deep_o 0 -falsify"
        );
        succeeds(Tool::Yosys.command().unwrap().current_dir(&folder).args(["-p", &script]));
    }
}
