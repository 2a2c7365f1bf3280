//! The SDRAM controller, its timing in the simulator, and the chip's model, against each other.

use redgen::machine::{Config, Sdram, SdramChip};
use redgen::rtl::sdram;
use redgen::sim::sdram::Controller;

use super::{Desk, Ran};

const SOURCES: &str = "tb.v redgen_memory_model.v redgen_sdram.v redgen_sdram_chip.v";

/// A testbench that plays random bursts, with pauses of up to `pause` cycles and some restarts.
struct Bench {
    desk: Desk,
    count: usize,
}

impl Bench {
    fn new(sdram: Sdram, count: usize, pause: u64) -> Bench {
        let desk = Desk::new("");
        desk.write("tb.v", include_str!("sdram_tb.v"));
        for (name, text) in sdram::model(&Config::default().with_external(sdram)).unwrap() {
            desk.write(&name, text);
        }
        let mut random = fastrand::Rng::with_seed(9);
        let (mut controller, mut start, mut lines) = (Controller::new(&sdram), 0, String::new());
        for _ in 0..count {
            let (write, length) = (random.bool(), [1, 2, random.u32(1..=31)][random.usize(..3)]);
            let address = (random.u32(..4) << 22) + (random.u32(1..7) << 9) - random.u32(..48);
            let last = controller.burst(start, write, address, length);
            let cut = if random.u32(..200) == 0 { random.u8(1..12) } else { 0 };
            let write = u8::from(write);
            lines += &format!("{start:08x}{last:08x}{write}{address:07x}{length:02x}{cut:02x}\n");
            let gap = [0, 0, random.u64(..8), random.u64(..pause)][random.usize(..4)];
            start = last + 2 + gap;
            if cut != 0 {
                (controller, start) = (Controller::new(&sdram), gap);
            }
        }
        desk.write("bursts.hex", lines);
        Bench { desk, count }
    }

    fn with_chip(self, sdram: Sdram) -> Bench {
        let (name, text) = &sdram::chip(&sdram).unwrap()[0];
        self.desk.write(name, text);
        self
    }

    fn icarus(&self) -> Ran {
        self.desk
            .run(&format!("iverilog -g2005 -Psdram_tb.COUNT={} -o tb {SOURCES}", self.count))
            .ok();
        self.desk.run("vvp -n tb")
    }
}

/// The words that were read back and compared.
fn compared(ran: Ran) -> u32 {
    let out = ran.ok();
    out.lines().find_map(|line| line.strip_prefix("PASS ")).expect(&out).parse().unwrap()
}

#[track_caller]
fn assert_broken(ran: Ran, rule: &str) {
    assert!(ran.code != Some(0) && ran.out.contains(&format!("ns: {rule}")), "{rule}: {ran:?}");
}

fn changed(change: impl Fn(&mut SdramChip)) -> Sdram {
    let mut sdram = Sdram::default();
    change(&mut sdram.chip);
    sdram
}

#[test]
fn bursts_keep_their_data_and_their_cycles_for_two_refresh_periods() {
    let Bench { desk, count } = Bench::new(Sdram::default(), 40_000, 1200);
    desk.run(&format!("verilator --lint-only -Wall {}", SOURCES.trim_start_matches("tb.v"))).ok();
    // Verilator cannot build where the path has a space.
    let built = tempfile::tempdir().unwrap();
    let folder = built.path().display();
    let options = format!("--x-assign unique --x-initial unique -GCOUNT={count} --Mdir {folder}");
    desk.run(&format!("verilator --binary {options} -o tb --top-module sdram_tb {SOURCES}")).ok();
    assert!(compared(desk.run(&format!("{folder}/tb +verilator+rand+reset+2"))) > 10_000);
}

#[test]
fn other_clocks_and_slower_chips_work_too() {
    let slow = changed(|chip| (chip.rcd, chip.rp, chip.rc, chip.wr) = (60, 50, 200, 130));
    for sdram in [Sdram { khz: 12_000, ..slow }, slow, Sdram { khz: 50_000, ..Sdram::default() }] {
        sdram.check().unwrap();
        assert!(compared(Bench::new(sdram, 2000, 40).icarus()) > 500);
    }
}

#[test]
fn the_chip_catches_a_controller_that_is_too_quick_or_too_slow() {
    let needs = [
        ("tRCD:", changed(|chip| chip.rcd = 25)),
        ("tRP:", changed(|chip| chip.rp = 25)),
        ("tRAS:", changed(|chip| chip.ras = 50)),
        ("tRAS max:", changed(|chip| chip.ras_max = 500)),
        ("tRC:", changed(|chip| chip.rc = 100)),
        ("tRRD:", changed(|chip| chip.rrd = 100)),
        ("tWR:", changed(|chip| chip.wr = 50)),
        ("tRFC:", changed(|chip| chip.rfc = 75)),
        ("tCK:", changed(|chip| chip.ck = 25)),
        ("tREF:", changed(|chip| chip.ref_ms = 1)),
        ("initialisation: a command before", changed(|chip| chip.power_up = 201_000)),
    ];
    for (rule, chip) in needs {
        assert_broken(Bench::new(Sdram::default(), 2000, 200).with_chip(chip).icarus(), rule);
    }
}

#[test]
fn the_chip_catches_commands_out_of_order() {
    let bugs = [
        ("tMRD:", "AFTER_MODE, MODE, IDLE", "AFTER_MODE - 1'b1, MODE, WAKE"),
        ("initialisation: all banks", "ALL_BANKS = 'h400", "ALL_BANKS = 'h000"),
        ("initialisation: LOAD MODE before", "FIRST_REFRESHES = 8", "FIRST_REFRESHES = 1"),
        ("initialisation: ACTIVE before", "{LOAD_MODE, AFTER_MODE", "{NOP, AFTER_MODE"),
        ("only CAS latency 2", "MODE = 'h020", "MODE = 'h030"),
        ("READ or WRITE in a bank that is closed", "bank_d    = address_q", "bank_d = ~address_q"),
        ("bus contention", "writing || command_d == WRITE", "1'b1"),
        ("WRITE with nothing", "writing || command_d == WRITE", "1'b0"),
    ];
    for (rule, from, to) in bugs {
        let bench = Bench::new(Sdram::default(), 50, 10);
        bench.desk.edit("redgen_sdram.v", from, to);
        assert_broken(bench.icarus(), rule);
    }
}

#[test]
fn a_word_taken_a_cycle_late_is_nonsense() {
    let bench = Bench::new(Sdram::default(), 200, 10);
    bench.desk.edit("redgen_sdram.v", "= read_q;", "= sdram_data_i;");
    assert!(bench.icarus().out.contains("reads a wrong word"));
}
