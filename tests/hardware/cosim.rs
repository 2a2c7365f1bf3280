//! The RTL against the reference simulator, and whether a difference would be noticed.

use crate::{DIVIDES, Desk, ENDLESS, SHOUT, SUM, in_repository};

/// A core that is quick to simulate, and whose collector is always at work.
const SMALL: &str = "--heap 256 --stack 320 --templates 512";

fn agrees_with_run(desk: &Desk, flags: &str, cosim_flags: &str) {
    let run = desk.run(&format!("redgen run p.fl --report run.json {flags}"));
    assert!(matches!(run.code, Some(0 | 3)), "{}", run.err);
    assert_eq!(
        desk.run(&format!("redgen cosim p.fl --report cosim.json {flags} {cosim_flags}")),
        run
    );
    assert_eq!(desk.read("cosim.json"), desk.read("run.json"));
}

#[test]
fn cosim_prints_exits_and_reports_as_run_does() {
    for program in [SUM, SHOUT, DIVIDES, ENDLESS] {
        let desk = Desk::new(program);
        desk.write("stdin", "some input\n");
        agrees_with_run(&desk, "--max-cycles 500000", "");
    }
}

#[test]
fn programs_with_references_agree_at_every_level() {
    let churn = ("tests/language/haskell/churn", "--heap 64");
    for (name, flags) in [("programs/interleave", ""), ("programs/iosim", ""), churn] {
        let read =
            |kind| std::fs::read_to_string(in_repository(name).with_extension(kind)).unwrap();
        let desk = Desk::new(&read("fl"));
        for level in 0..3 {
            assert_eq!(desk.run(&format!("redgen cosim p.fl -O{level} {flags}")).ok(), read("out"));
        }
    }
}

#[test]
fn the_core_survives_stalls_and_a_reset_at_any_moment() {
    let desk = Desk::new(
        "main = getLine >>= \\line -> mapM_ (\\n -> print (sum (reverse [1 .. n]))) [1 .. length line]",
    );
    desk.write("stdin", "x".repeat(40));
    let expected = desk.run(&format!("redgen run p.fl {SMALL}")).ok();
    for seed in 0..12 {
        let flags = format!("{SMALL} --stalls --seed {seed} --reset-after {}", seed * seed * 37);
        assert_eq!(desk.run(&format!("redgen cosim p.fl {flags}")).ok(), expected);
    }
}

#[test]
fn icarus_agrees_too_and_writes_waves() {
    let desk = Desk::new(SUM);
    agrees_with_run(&desk, &format!("{SMALL} --max-cycles 1500"), "--simulator icarus");
    agrees_with_run(
        &desk,
        &format!("{SMALL} --max-cycles 20"),
        "--simulator icarus --vcd 'a b.vcd'",
    );
    assert!(desk.read("a b.vcd").contains("trace_o"));
}

#[test]
fn the_smallest_board_agrees_and_verilator_writes_waves() {
    let desk = Desk::new("main = sum [a * b | a <- [1 .. 9], b <- reverse [a .. 9]]");
    assert_eq!(desk.run("redgen run p.fl --board tangnano20k").ok(), "1155\n");
    agrees_with_run(&desk, "--board tangnano20k", "--vcd waves.vcd");
    assert!(desk.read("waves.vcd").contains("trace_o"));
}

#[test]
fn a_planted_fault_is_caught_and_placed() {
    let desk = Desk::new(SUM);
    desk.run(&format!("redgen verilog p.fl {SMALL} -o rtl --max-cycles 0")).ok();
    let cosim = format!("redgen cosim p.fl {SMALL} --rtl rtl");
    desk.edit(
        "rtl/redgen_ram.v",
        "b_data_q <= words[b_address_i];",
        "b_data_q <= words[b_address_i & ~2];",
    );
    let words = ["differ in cycle", "at template", "p.fl:", "reference", "<- differs"];
    desk.run(&cosim).fails(4, &words);
    desk.run(&format!("{cosim} --simulator icarus")).fails(4, &words);
}

#[test]
fn a_fault_on_a_port_alone_is_caught() {
    let desk = Desk::new("main = 7");
    for (port, wrong) in [("io_data_o", "1"), ("halted_o", "1'b0"), ("result_o", "'bx")] {
        desk.run(&format!("redgen verilog p.fl {SMALL} -o rtl")).ok();
        let force = format!("initial force {port} = {wrong};\nendmodule");
        desk.edit("rtl/redgen_core.v", "endmodule", &force);
        let ran = desk.run(&format!("redgen cosim p.fl {SMALL} --rtl rtl --simulator icarus"));
        assert!(
            ran.err.lines().any(|row| row.contains(port) && row.ends_with("differs")),
            "{ran:?}"
        );
        ran.fails(4, &[]);
    }
}
