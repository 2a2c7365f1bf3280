//! What `redgen verilog` writes, and how it writes it.

use std::collections::BTreeMap;
use std::fs;

use redgen::board::Board;
use sha2::{Digest, Sha256};

use crate::{DIVIDES, Desk, ENDLESS, SHOUT, SUM, in_repository};

fn contents(desk: &Desk, folder: &str) -> BTreeMap<String, String> {
    let names = fs::read_dir(desk.path(folder)).unwrap().map(|entry| entry.unwrap().file_name());
    let read = |name: String| (name.clone(), desk.read(&format!("{folder}/{name}")));
    names.map(|name| read(name.into_string().unwrap())).collect()
}

#[test]
fn the_testbench_passes_under_plain_make_and_can_fail() {
    let desk = Desk::new("main = sum (reverse [1 .. 20])");
    desk.run("redgen verilog p.fl").ok();
    assert!(desk.run("make -s -C rtl-out/p").ok().starts_with("210\nPASS"));

    // The first byte printed is now expected to be 3.
    desk.edit("rtl-out/p/redgen_accesses.hex", "32\n", "33\n");
    for target in ["test", "icarus"] {
        let out = desk.run(&format!("make -s -C rtl-out/p {target}")).fails(2, &[]);
        assert!(out.contains("an access is wrong"), "{out}");
    }
}

#[test]
fn the_testbench_follows_faults_input_and_endless_programs() {
    let cases = [
        (DIVIDES, "", "as expected\nPASS"),
        (SHOUT, "--input p.fl", "IMPORT DATA.CHAR"),
        (DIVIDES, "--external-heap --heap 256 --stack 40", "as expected\nPASS"),
        (ENDLESS, "--max-cycles 500", "PASS: the first 500 cycles"),
    ];
    for (program, flags, expected) in cases {
        let desk = Desk::new(program);
        desk.run(&format!("redgen verilog p.fl -o d {flags}")).ok();
        let out = desk.run("make -s -C d icarus").ok();
        assert!(out.contains(expected), "{out}");
    }
    // With no limit given, an endless program still gets a testbench that ends.
    let ran = Desk::new(ENDLESS).run("redgen verilog p.fl");
    assert!(ran.err.contains("the first"), "{}", ran.err);
}

#[test]
fn every_board_and_the_extreme_cores_lint_cleanly() {
    let desk = Desk::new("main = 1");
    let cores = [
        "--int-width 16 --heap 64 --stack 40 --templates 64 --overflow wrap --board ulx3s-85f",
        "--int-width 64 --heap 1000 --stack 999 --templates 100 --board ulx3s-85f",
        "--external-heap --board ulx3s-85f",
        "--external-heap --int-width 64 --board ulx3s-85f",
        "--int-width 64 --heap 4194304 --stack 4194304 --templates 65536",
    ];
    let boards = Board::names().into_iter().map(|name| format!("--board {name}"));
    for flags in boards.chain(cores.map(String::from)) {
        desk.run(&format!("redgen verilog p.fl -o d {flags}")).ok();
        desk.run("make -s -C d lint").ok();
    }
    // Only the files from rust-hdl may waive anything, and this design has none.
    assert!(contents(&desk, "d").values().all(|text| !text.contains("lint_off")));
}

#[test]
fn two_cores_share_a_design_and_give_their_results() {
    let desk = Desk::new("main = ld32 9 0 (\\n -> st32 9 (n + 1) (n * 2))");
    desk.write("q.fl", "main = ld32 9 0 (\\n -> 7 `div` (n - 21))");
    desk.run("redgen verilog p.fl -o left --prefix left --int-width 16").ok();
    desk.run("redgen verilog q.fl -o right --prefix right").ok();
    desk.write("pair_tb.v", include_str!("pair_tb.v"));
    let simulate =
        "cp */*_code.hex . && iverilog -s pair_tb -o pair pair_tb.v */*.v && vvp -n pair";
    let out = desk.run(&format!("sh -c '{simulate}'")).ok();
    assert_eq!(out, "left: result 42, right: fault 2\nleft: result 44, right: result 7\n");
}

#[test]
fn fusesoc_runs_the_core_file() {
    let desk = Desk::new("main = 6 * 7");
    for (name, flags) in [("answer", ""), ("roomy", "--external-heap")] {
        desk.run(&format!("redgen verilog p.fl -o {name} --prefix {name} {flags}")).ok();
        let out = desk
            .run(&format!("fusesoc --cores-root {name} run --target sim ::{name}_component"))
            .ok();
        assert!(out.contains("42\nPASS"), "{out}");
    }
}

#[test]
fn check_shows_what_is_out_of_date() {
    let desk = Desk::new("main = 1");
    desk.run("redgen verilog p.fl -o d --check").fails(1, &["out of date"]);
    assert!(!desk.path("d").exists());
    desk.run("redgen verilog p.fl -o d").ok();
    desk.write("d/notes.txt", "mine");
    assert_eq!(desk.run("redgen verilog p.fl -o d --check").ok(), "");

    desk.edit("d/redgen_core.v", "endmodule", "// edited\nendmodule");
    let diff = desk.run("redgen verilog p.fl -o d --check").fails(1, &["out of date"]);
    assert!(diff.starts_with("--- a/redgen_core.v") && diff.contains("\n-// edited\n"), "{diff}");
    desk.run("redgen verilog p.fl -o d").ok();
    desk.run("redgen verilog p.fl -o d --check").ok();
}

#[test]
fn only_files_that_redgen_wrote_are_replaced_or_removed() {
    let desk = Desk::new("main = 1");
    desk.write("d/Makefile", "mine");
    desk.run("redgen verilog p.fl -o d").fails(1, &["Makefile", "did not write"]);
    assert_eq!(contents(&desk, "d"), BTreeMap::from([("Makefile".into(), "mine".into())]));

    fs::rename(desk.path("d/Makefile"), desk.path("d/mine.v")).unwrap();
    desk.write("d/.gitignore", "mine too");
    desk.run("redgen verilog p.fl -o d --board ulx3s-85f").ok();
    desk.write("d/.redgen-files", desk.read("d/.redgen-files") + "../p.fl\n");
    desk.run("redgen verilog p.fl -o d").ok();
    assert!(!desk.path("d/redgen_top.v").exists() && desk.path("p.fl").exists());
    assert_eq!([desk.read("d/mine.v"), desk.read("d/.gitignore")], ["mine", "mine too"]);
}

#[test]
fn a_design_is_the_same_wherever_it_is_made() {
    let (here, there) = (Desk::new(SUM), Desk::new(""));
    there.write("deep/$(odd) name.hs", SUM);
    here.run("redgen verilog p.fl -o d --board ulx3s-85f").ok();
    there.run("redgen verilog 'deep/$(odd) name.hs' -o e/f --board ulx3s-85f").ok();
    assert!(contents(&here, "d") == contents(&there, "e/f"));
}

#[test]
fn the_checked_in_design_is_current() {
    let mut check = Desk::new("").command("redgen verilog programs/fib.fl --check");
    let ran = crate::Ran::from(check.current_dir(in_repository("")).output().unwrap());
    assert_eq!(ran.code, Some(0), "run scripts/refresh\n{}{}", ran.out, ran.err);
}

/// A program's templates, and its design. `rtl-out/fib` shows every module in full, so these show
/// the tops, and a hash of each other file.
#[test]
fn snapshots_of_two_configurations() {
    let desk = Desk::new("main = sum (reverse (map (* 3) [1 .. 9]))");
    let configurations = [
        ("ulx3s", "--board ulx3s-85f"),
        (
            "narrow",
            "--board arty-a7-100t --int-width 16 --overflow wrap --heap 1024 --stack 640 --templates 256",
        ),
    ];
    for (name, flags) in configurations {
        let templates = desk.run(&format!("redgen compile p.fl {flags}")).ok();
        insta::assert_snapshot!(format!("{name}_templates"), templates, flags);

        desk.run(&format!("redgen verilog p.fl -o {name} {flags}")).ok();
        let shown = ["redgen_core.v", "redgen_clock.v", "redgen_top.v", "top.lpf", "top.xdc"];
        let (mut hashes, mut texts) = (String::new(), String::new());
        for (file, text) in contents(&desk, name) {
            if shown.contains(&&*file) {
                texts += &format!("\n==> {file} <==\n{text}");
            } else {
                let hash = u32::from_be_bytes(Sha256::digest(text)[..4].try_into().unwrap());
                hashes += &format!("{hash:08x} {file}\n");
            }
        }
        insta::assert_snapshot!(name, hashes + &texts, flags);
    }
}
