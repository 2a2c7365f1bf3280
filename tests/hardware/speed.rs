//! What the headline rests on. A change to these snapshots is a change in speed or size.

use std::fmt::Write;
use std::fs;

use serde_json::Value;

use crate::{Desk, in_repository};

#[test]
fn snapshot_of_the_benchmarks_cycles() {
    let folder = fs::read_dir(in_repository("programs/bench")).unwrap();
    let mut programs: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    programs.retain(|path| path.extension().is_some_and(|it| it == "fl"));
    programs.sort();
    let mut table = String::new();
    for program in programs {
        let desk = Desk::new(&fs::read_to_string(&program).unwrap());
        desk.run("redgen run p.fl --report r.json").ok();
        let (name, report) = (program.file_stem().unwrap().display(), desk.json("r.json"));
        let [cycles, waits, pause] =
            ["cycles", "gc_cycles", "longest_pause"].map(|key| &report[key]);
        writeln!(table, "{name}: {cycles} cycles, {waits} for the collector, {pause} in a row")
            .unwrap();
    }
    insta::assert_snapshot!(table);
}

/// The report on the default core with this program, and its cells without the memories' contents.
fn synthesised(program: &str) -> (Value, Value) {
    let desk = Desk::new(program);
    desk.run("redgen build p.fl --board ulx3s-85f --synthesis-only -o d --report r.json").ok();
    let mut cells = desk.json("d/build/netlist.json")["modules"]["redgen_top"]["cells"].take();
    for cell in cells.as_object_mut().unwrap().values_mut() {
        cell["parameters"].as_object_mut().unwrap().retain(|name, _| !name.starts_with("INITVAL"));
    }
    (desk.json("r.json"), cells)
}

#[test]
fn the_default_core_keeps_to_its_size_and_is_the_same_for_every_program() {
    let (report, cells) = synthesised("main = 1");
    assert_eq!(report["block_rams"], 155);
    assert!(report["luts"].as_u64().unwrap() <= 20_000, "{report}");
    let (_, others) = synthesised(include_str!("../../programs/calculator.fl"));
    assert!(cells == others, "the clock that was measured would hold for one program only");
}
