//! Programs that outgrow the chip, with heap and stack in the SDRAM.

use std::fs;

use crate::{Desk, SHOUT, SUM, in_repository};

/// A program of `programs/large`, with a size of our choice.
fn large(name: &str, count: u32) -> Desk {
    let text = fs::read_to_string(in_repository(&format!("programs/large/{name}.fl"))).unwrap();
    let usual = text.lines().find(|line| line.starts_with("count = ")).unwrap();
    Desk::new(&text.replace(usual, &format!("count = {count}")))
}

/// What `sort.fl` and `tree.fl` print. Their generator gives no number twice.
fn checksum(count: u32) -> String {
    let randoms = std::iter::successors(Some(42), |seed| Some((seed * 1365 + 150889) % 1048576));
    let mut numbers: Vec<u32> = randoms.take(count as usize).collect();
    numbers.sort();
    format!("{}\n", numbers.iter().fold(0, |check, n| (check * 31 + n) % 1000003))
}

fn figure(desk: &Desk, key: &str) -> f64 {
    desk.json("r.json")[key].as_f64().unwrap()
}

#[test]
fn sorts_and_trees_take_cycles_as_their_algorithms_do() {
    for name in ["sort", "tree"] {
        let [small, big] = [10_000, 100_000].map(|count| {
            let desk = large(name, count);
            let printed = desk.run("redgen run p.fl --external-heap --report r.json").ok();
            assert_eq!(printed, checksum(count), "{name}");
            figure(&desk, "cycles") / (f64::from(count) * f64::from(count).log2())
        });
        assert!(big < 2.0 * small, "{name}: {small} and then {big} cycles for each n log n");
    }
}

#[test]
fn a_tree_of_half_a_million_keys_fits() {
    let printed = large("tree", 500_000).run("redgen run p.fl --external-heap").ok();
    assert_eq!(printed, checksum(500_000));
}

#[test]
fn the_stack_spills() {
    let desk = large("sum", 50_000);
    for level in ["-O0", "-O2"] {
        desk.run(&format!("redgen run p.fl {level}"))
            .fails(3, &["stack overflow", "--external-heap"]);
        assert_eq!(
            desk.run(&format!("redgen run p.fl {level} --external-heap")).ok(),
            "1250025000\n"
        );
    }
    assert_eq!(desk.run("redgen cosim p.fl --external-heap").ok(), "1250025000\n");
}

#[test]
fn a_deep_recursion_takes_cycles_as_its_depth_does() {
    let [small, big] = [10_000, 100_000].map(|count| {
        let desk = large("sum", count);
        desk.run("redgen run p.fl --external-heap --overflow wrap --report r.json").ok();
        figure(&desk, "cycles") / f64::from(count)
    });
    assert!(big < 2.0 * small, "{small} and then {big} cycles for each element");
}

#[test]
fn memories_that_are_full_are_named_faults() {
    let hoard = Desk::new("main = let xs = [1 .. 2000000] in length xs + last xs");
    hoard.run("redgen run p.fl").fails(3, &["heap exhausted", "--external-heap"]);
    hoard.run("redgen run p.fl --external-heap").fails(3, &["heap exhausted", "1000000 nodes"]);
    let endless = Desk::new("deeper n = 1 + deeper (n + 1)\nmain = deeper 0");
    endless.run("redgen run p.fl --external-heap").fails(3, &["stack overflow"]);
}

#[test]
fn a_program_that_fits_the_caches_pays_only_for_clearing_them() {
    let desk = Desk::new(SUM);
    desk.run("redgen run p.fl --report r.json").ok();
    let on_chip = figure(&desk, "cycles");
    desk.run("redgen run p.fl --external-heap --report r.json").ok();
    assert_eq!(figure(&desk, "memory_cycles"), 2048.0);
    assert_eq!(figure(&desk, "cycles"), on_chip + 2048.0);
}

#[test]
fn the_heap_grows_and_devices_answer_under_any_latency() {
    let flags = "--external-heap --heap 50000 --stack 1000 --stalls --reset-after 9000";
    assert_eq!(large("sort", 2000).run(&format!("redgen cosim p.fl {flags}")).ok(), checksum(2000));
    let desk = Desk::new(&SHOUT.replace("(map toUpper)", "(reverse . map toUpper . reverse)"));
    desk.write("stdin", "again ".repeat(2000));
    assert_eq!(desk.run(&format!("redgen cosim p.fl {flags}")).ok(), "AGAIN ".repeat(2000));
}

#[test]
#[ignore = "takes minutes; scripts/campaign external"]
fn a_large_heap_agrees_with_the_model_of_the_chip() {
    let desk = large("sort", 80_000);
    let printed = desk.run("redgen cosim p.fl --external-heap --report r.json").ok();
    assert_eq!(printed, checksum(80_000));
    println!("{}", desk.read("r.json"));
    assert!(figure(&desk, "peak_live") > 50_000.0 && figure(&desk, "collections") >= 5.0);
}
