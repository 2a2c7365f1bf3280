//! Board files, and the cores and clocks that follow from them.

use proptest::prelude::*;
use redgen::board::{Board, CoreChoices};
use redgen::machine::{Config, Sdram};

use crate::Desk;

const ULX3S: &str = include_str!("../../boards/ulx3s-85f.toml");

fn edited(from: &str, to: &str) -> String {
    assert!(ULX3S.contains(from), "no {from:?}");
    ULX3S.replacen(from, to, 1)
}

#[test]
fn the_default_board_has_the_default_core() {
    assert_eq!(Board::find(Board::DEFAULT).unwrap().core(), Config::default());
    let table = Desk::new("").run("redgen boards").ok();
    assert!(Board::names().iter().all(|name| table.contains(name)));
}

#[test]
fn a_smaller_device_gets_a_smaller_core_from_one_file() {
    let desk = Desk::new("main = 1");
    desk.write(
        "mine.TOML",
        edited("block_rams = 208", "block_rams = 108").replace("U-85F", "U-45F"),
    );
    desk.run("redgen verilog p.fl --board mine.TOML -o d").ok();
    assert!(desk.read("d/Makefile").contains("--45k"));
    let core = Board::find(desk.path("mine.TOML").to_str().unwrap()).unwrap().core();
    assert!((4096..Config::default().heap).contains(&core.heap), "{core:?}");
}

#[test]
fn vivado_needs_block_ram_for_the_next_power_of_two() {
    let desk = Desk::new("main = 1");
    desk.run("redgen verilog p.fl --board arty-a7-100t --stack 40960").ok();
    desk.run("redgen verilog p.fl --board arty-a7-100t --stack 41000").fails(1, &["does not fit"]);
}

#[test]
fn tied_pins_are_driven_to_their_level() {
    let desk = Desk::new("main = 1");
    let low = edited(r#"["L2", "F1"]"#, "['J5']\nactive = 'low'");
    for (file, pin, level) in [
        (ULX3S, r#""tied_o[0]" SITE "L2""#, "{2{1'b1}}"),
        (&low, r#""tied_o" SITE "J5""#, "{1{1'b0}}"),
    ] {
        desk.write("b.toml", file);
        desk.run("redgen verilog p.fl --board b.toml -o d").ok();
        assert!(desk.read("d/top.lpf").contains(pin));
        assert!(desk.read("d/redgen_top.v").contains(&format!("assign tied_o = {level};")));
    }
}

#[test]
fn a_mistake_in_a_board_file_is_named() {
    let mistakes = [
        ("speed = 6", "sped = 6", "b.toml:8:1: unknown field `sped`"),
        ("speed = 6", "", "needs `speed`"),
        ("tx = \"L4\"", "", "missing field `tx`"),
        ("\"L4\"", "\"M1\"", "pin M1 is given to both uart_rx_i and uart_tx_o"),
        ("\"L4\"", "\"L 4\"", "letters and digits"),
        ("\"CABGA381\"", "\"$(id)\"", "is not a name"),
        ("\"ecp5\"", "\"ice40\"", "unknown variant `ice40`"),
        ("LFE5U-85F", "LFE5U-86F", "not an ECP5 part"),
        ("LFE5U-85F", "LFE5UM-12F", "not an ECP5 part"),
        ("LFE5U-85F", "LFE5UM5G-85F", "must be one of [8], not 6"),
        ("speed = 6", "speed = 9", "must be one of [6, 7, 8], not 9"),
        ("1_000_000", "0", "cannot make 0 baud"),
        ("1_000_000", "20_000_000", "cannot make 20000000 baud"),
        ("mhz = 25", "mhz = nan", "from 1 to 400 MHz"),
        ("mhz = 25", "mhz = 2", "PLL cannot make"),
        ("[leds]", "[core]\nheap = 99999\n[leds]", "(--heap 99999)"),
        ("[leds]", "[core]\nint_width = 8\n[leds]", "in [core], --int-width must be from 16"),
        ("\"F19\"", "\"G2\"", "pin G2 is given to both clk_i and sdram_clk_o"),
        ("\"P19\", ", "", "`ba` in [sdram] needs 2 pins, not 1"),
        ("rcd = 20", "trcd = 20", "unknown field `trcd`"),
        ("column_bits = 9", "column_bits = 99", "`column_bits` must be from 8 to 10"),
        ("ac = 8", "ac = 18", "allow a clock of at most 30.0 MHz"),
        ("rfc = 66", "rfc = 6600", "than the SDRAM's `ref_ms` allows"),
        ("120_000", "120", "than the SDRAM's `ras_max` allows"),
        ("\"ecp5\"", "\"xilinx7\"", "[sdram] needs an ecp5 device"),
        ("block_rams = 208", "block_rams = 10", "the device has 10"),
    ];
    for (from, to, expected) in mistakes {
        let message = Board::parse("b.toml", &edited(from, to)).unwrap_err().to_string();
        assert!(message.starts_with("b.toml:") && message.contains(expected), "{message}");
    }
    let intel = format!("programmer = 'de0'\n{}", include_str!("../../boards/de2-115.toml"));
    assert!(Board::parse("b.toml", &intel).unwrap_err().to_string().contains(".sof"));
}

#[test]
fn flags_that_outgrow_the_board_are_refused_only_for_its_design() {
    let desk = Desk::new("main = 1");
    desk.run("redgen run p.fl --board ulx3s-85f --heap 100000").ok();
    desk.run("redgen verilog p.fl --board ulx3s-85f --heap 100000")
        .fails(1, &["does not fit", "208"]);
}

#[test]
fn the_external_heap_takes_what_the_chip_holds() {
    let external = |text: &str| Board::parse("b.toml", text).unwrap().with_external_heap().unwrap();
    let board = external(ULX3S);
    assert_eq!(board.core(), Config::default().with_external(Sdram::default()));

    let half = external(&edited("column_bits = 9", "column_bits = 8")).core();
    let wide = board.core_with(&CoreChoices { int_width: Some(64), ..Default::default() });
    for core in [half, wide] {
        let words = core.external.unwrap().sdram.words();
        assert!((words / 20 * 19..=words).contains(&core.memory_words()), "{core:?}");
    }
    board.check_fit(&wide).unwrap();
    assert!(board.check_fit(&half).is_err() && board.check_fit(&Config::default()).is_err());

    let desk = Desk::new("main = 1");
    let run = |flags: &str| desk.run(&format!("redgen verilog p.fl --external-heap {flags}"));
    run("--board de2-115").fails(1, &["de2-115", "needs a board with an [sdram] table"]);
    run("--heap 2000000").fails(1, &["does not fit the SDRAM", "16777216"]);
    run("--board ulx3s-85f --clock 60").fails(1, &["at most 50.0 MHz"]);
}

#[test]
fn the_ecp5_pll_stays_in_its_limits_and_comes_close() {
    for (input, wanted) in [12.0, 25.0, 48.0]
        .into_iter()
        .flat_map(|input| (26..120).map(move |n| (input, n as f64 + 0.5)))
    {
        let mut board = Board::find(Board::DEFAULT).unwrap();
        (board.oscillator.mhz, board.oscillator.core_mhz) = (input, Some(wanted));
        let clock = board.clock().unwrap();
        let pll = clock.pll.unwrap();
        let detector = input / pll.input_divider as f64;
        let vco = detector * pll.multiplier as f64;
        assert!(detector >= 10.0 && (400.0..=800.0).contains(&vco), "{pll:?}");
        assert!((vco / pll.output_divider as f64 - clock.mhz).abs() < 1e-9);
        assert!((wanted * 0.98..=wanted).contains(&clock.mhz), "{wanted}: {clock:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_damaged_board_file_is_refused_or_usable(at in 0..ULX3S.len(), cut in 0..8usize, text in "[0-9]{0,12}|\\PC{0,4}") {
        let damaged = [&ULX3S[..at], &text, ULX3S.get(at + cut..).unwrap_or("")].concat();
        match Board::parse("b.toml", &damaged) {
            Ok(board) => prop_assert!(board.check_fit(&board.core()).is_ok() && board.clock().is_ok()),
            Err(error) => prop_assert!(error.to_string().starts_with("b.toml:")),
        }
    }
}
