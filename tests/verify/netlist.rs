//! The core as the ECP5 flow maps it, held to the reference.

use std::{fs, io};

use redgen::board::Board;
use redgen::devices::Bench;
use redgen::rtl::{Design, Expected, Prefix};
use redgen::tools::Tool;

use crate::assembled::assembled;
use crate::core;
use crate::corners::{folder_with, follow, succeeds};

/// Yosys has no model of the block RAM, so the memories that would go there are set aside as they
/// are, in the middle of `synth_ecp5`.
const SET_ASIDE: &str = "\
setattr -set submod \"rams\" t:$mem_v2 a:ram_style=block %i
submod
select redgen_core_rams
write_verilog -noattr -selected rams.v
select -clear
blackbox redgen_core_rams";

/// Puts each cell's model in its place.
const EXPAND: &str = "
setattr -mod -unset keep_hierarchy
flatten
design -stash mapped
design -copy-from mapped redgen_core
read_verilog -defer +/ecp5/cells_sim.v
read_verilog -defer -overwrite multiplier.v
read_verilog -lib rams.v
hierarchy -check -top redgen_core
proc
flatten -wb
opt -fast -purge
write_verilog -noattr netlist.v";

/// Yosys has no model of this either, and uses it without its registers.
fn multiplier() -> String {
    let pins = |port: char, width: u32| {
        (0..width).rev().map(|n| format!("{port}{n}")).collect::<Vec<_>>().join(", ")
    };
    let (a, b, c, p) = (pins('A', 18), pins('B', 18), pins('C', 18), pins('P', 36));
    format!(
        "module MULT18X18D (input {a}, {b}, {c}, SIGNEDA, SIGNEDB, SOURCEA, SOURCEB, output {p});
           assign {{{p}}} = $signed({{SIGNEDA & A17, {a}}}) * $signed({{SIGNEDB & B17, {b}}});
         endmodule"
    )
}

#[test]
#[ignore = "synthesises a core; scripts/campaign netlist"]
fn the_mapped_netlist_follows_the_corners() {
    let (config, board) = (core("scarce"), Board::find("ulx3s-85f").unwrap());
    let (_, image) = &assembled(&config)[0];
    let expected = Expected::record(image, &mut Bench::new(io::empty(), io::sink()), 0);
    let design = Design::new(image, &expected, Some(&board), &Prefix::default()).unwrap();

    let script = design.files["synth.ys"].replace("-top redgen_top", "-top redgen_core");
    let first = script.lines().find(|line| line.starts_with("synth_ecp5")).unwrap();
    let (command, end) = first.split_once(" -run :").unwrap();
    let halves = format!("{command} -run :map_ram\n{SET_ASIDE}\n{command} -run map_ram:{end}");
    let mut files = Vec::from_iter(design.files);
    files.push(("check.ys".into(), script.replace(first, &halves) + EXPAND));
    files.push(("multiplier.v".into(), multiplier()));
    let folder = folder_with(&files);
    fs::create_dir(folder.path().join("build")).unwrap();
    succeeds(Tool::Yosys.command().unwrap().current_dir(&folder).args(["-q", "-s", "check.ys"]));

    let read = |name: &str| (name.into(), fs::read_to_string(folder.path().join(name)).unwrap());
    follow(&config, Some(vec![read("netlist.v"), read("rams.v")]), 20_000);
}
