//! Flags, messages, reports and exit codes.

use crate::{DIVIDES, Desk, Ran, SHOUT, SUM};

#[test]
fn a_run_prints_its_value_and_reports_its_cycles() {
    let desk = Desk::new(SUM);
    let ran = desk.run("redgen run p.fl --heap 1024 --report r.json");
    assert_eq!(ran, Ran { code: Some(0), out: "200010000\n".into(), err: String::new() });
    let report = desk.json("r.json");
    assert!(report["fault"].is_null() && report["templates"].as_u64() > Some(0));
    assert!(report["longest_pause"].as_u64() <= report["gc_cycles"].as_u64());

    // The count is exact: the run fits in that many cycles, and not in one fewer.
    let cycles = report["cycles"].as_u64().unwrap();
    desk.run(&format!("redgen run p.fl --heap 1024 --max-cycles {cycles}")).ok();
    let cut = format!("redgen run p.fl --heap 1024 --max-cycles {} --report r.json", cycles - 1);
    desk.run(&cut).fails(3, &["cycle limit", "--max-cycles"]);
    assert_eq!(desk.json("r.json")["cycles"], cycles - 1);
}

#[test]
fn standard_input_is_the_program_or_its_input() {
    let desk = Desk::new(SHOUT);
    desk.write("stdin", "main = 6 * 7");
    assert_eq!(desk.run("redgen run p.fl").ok(), "MAIN = 6 * 7");
    assert_eq!(desk.run("redgen run -").ok(), "42\n");
}

#[test]
fn a_fault_is_named_with_its_function_and_the_flag_that_helps() {
    let desk = Desk::new(DIVIDES);
    let ran = desk.run("redgen run p.fl --report r.json");
    assert_eq!(ran.fails(3, &["p.fl:1:", "division by zero in `share`"]), "50\n100\n");
    assert_eq!(desk.json("r.json")["fault"], "division by zero");

    let faults = [
        (
            "grow n = if n < 0 then n else grow (n * 3)\nmain = grow 1",
            ["integer overflow in `grow`", "--int-width"],
        ),
        (
            "deep n = if n < 0 then 0 else 1 `div` deep (n + 1)\nmain = deep 1",
            ["stack overflow in `deep`", "--stack"],
        ),
        ("main = let xs = [1 .. 99999] in length xs + last xs", ["heap exhausted", "--heap"]),
        ("check n = error (\"né \" ++ show n)\nmain = check 3", ["error in `check`", ": né 3"]),
    ];
    for (program, words) in faults {
        Desk::new(program).run("redgen run p.fl").fails(3, &words);
    }
}

#[test]
fn flags_change_the_core() {
    let desk = Desk::new("double n = n + n\nmain = double 20000");
    desk.run("redgen run p.fl --int-width 16").fails(3, &["integer overflow"]);
    assert_eq!(desk.run("redgen run p.fl --int-width 16 --overflow wrap -O0").ok(), "-25536\n");
    assert_eq!(desk.run("redgen run p.fl -O1 --prs off --strictness on --cps on").ok(), "40000\n");
}

#[test]
fn the_core_leaves_out_speculation_on_request() {
    let desk = Desk::new("main = 1");
    for (flag, bit) in [("on", 1), ("off", 0)] {
        desk.run(&format!("redgen verilog p.fl --prs {flag} -o {flag}")).ok();
        assert!(
            desk.read(&format!("{flag}/redgen_alu.v")).contains(&format!("SPECULATION = 1'b{bit}"))
        );
    }
}

#[test]
fn mistakes_have_their_exit_codes() {
    let desk = Desk::new("main = totl");
    let ran = desk.run("redgen run p.fl");
    assert!(ran.err.starts_with("p.fl:1:8"), "{}", ran.err);
    ran.fails(1, &["totl"]);
    desk.run("redgen run absent.fl").fails(1, &["absent.fl"]);
    desk.run("redgen run p.fl --int-width 65").fails(1, &["--int-width", "16 to 64"]);
    desk.run("redgen run p.fl --board zx81").fails(1, &["zx81", "ulx3s-85f"]);
    desk.run("redgen run p.fl -O3").fails(2, &[]);
    desk.run("redgen compile p.fl --emit soup").fails(2, &["templates"]);
    desk.run("redgen build p.fl").fails(2, &["--board"]);
    desk.run("redgen verilog p.fl --prefix 'a b'").fails(2, &["prefix"]);
}

#[test]
fn a_failed_command_leaves_files_whole() {
    let desk = Desk::new("main = (");
    desk.write("out.txt", "earlier");
    desk.run("redgen compile p.fl -o out.txt").fails(1, &[]);
    assert_eq!(desk.read("out.txt"), "earlier");

    desk.write("p.fl", "main = 1");
    for line in ["compile p.fl -o ./p.fl", "run p.fl --report p.fl", "cosim p.fl --vcd p.fl"] {
        desk.run(&format!("redgen {line}")).fails(2, &["overwrite"]);
    }
    assert_eq!(desk.read("p.fl"), "main = 1");
}

#[test]
fn no_input_is_overwritten() {
    let desk = Desk::new("import M\nmain = x");
    let board = include_str!("../../boards/ulx3s-85f.toml");
    for (file, text, line) in [
        ("M.hs", "module M where\nx = 1", "compile p.fl -o M.hs"),
        ("M.hs", "module M where\nx = 1", "run p.fl --report ./M.hs"),
        ("mine.toml", board, "profile p.fl --board mine.toml --flame mine.toml"),
        ("keys", "6*7", "verilog p.fl --input keys --report keys"),
    ] {
        desk.write(file, text);
        desk.run(&format!("redgen {line}")).fails(2, &["overwrite an input", file]);
        assert_eq!(desk.read(file), text);
    }
    desk.run("redgen verilog p.fl -o p.fl").fails(2, &["needs a folder"]);
    desk.run("redgen verilog p.fl -o -").fails(2, &["needs a folder"]);
}

#[test]
fn files_are_written_though_the_pipe_is_closed() {
    let desk = Desk::new("main = mapM_ print [1 ..]");
    for (command, file) in [("run", "r.json"), ("profile -o f.svg", "f.svg"), ("view", "p.html")] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut redgen = desk.command(&format!("redgen {command} p.fl --report r.json"));
        assert!(redgen.stdout(writer).output().unwrap().status.success(), "{command}");
        assert!(desk.path(file).exists(), "{command}");
        if command != "view" {
            assert_eq!(desk.json("r.json")["fault"], "console closed");
        }
    }
}

#[test]
fn the_library_says_what_went_wrong_with_a_map_or_an_array() {
    let imports = "import Data.Array\nimport qualified Data.Map as M\nmain = ";
    for (main, words) in [
        ("listArray (0, 9) [0 ..] ! 10", "index out of bounds"),
        ("M.singleton 1 2 M.! 3", "the key is not in the map"),
        ("print (fmap (* 2) (M.singleton 1 2))", "type error in `fmap`"),
    ] {
        Desk::new(&format!("{imports}{main}")).run("redgen run p.fl").fails(3, &[words]);
    }
}

#[test]
fn a_file_that_is_replaced_keeps_its_permissions() {
    let desk = Desk::new("main = 1");
    desk.run("install -m 600 /dev/null out.txt").ok();
    desk.run("redgen compile p.fl -o out.txt").ok();
    assert_eq!(desk.run("stat -c %a out.txt").ok(), "600\n");
}

#[test]
fn a_report_can_follow_the_output_into_one_file() {
    let desk = Desk::new("main = 1");
    let mut command = desk.command("redgen run p.fl --report /dev/stdout");
    let out = std::fs::File::create(desk.path("out.txt")).unwrap();
    assert!(command.stdout(out).status().unwrap().success());
    assert!(desk.read("out.txt").starts_with("1\n{"));
}

#[test]
fn json_has_every_template() {
    let desk = Desk::new(SUM);
    desk.run("redgen compile p.fl --emit json -o p.json --report r.json").ok();
    let templates = desk.json("p.json")["templates"].as_array().unwrap().len();
    assert_eq!(desk.json("r.json")["templates"], templates);
}

#[test]
fn run_has_the_devices_of_a_board() {
    let desk = Desk::new(
        "import System.Board\nmain = do\n  setLeds 5\n  getButtons >>= print\n  sleep 2\n  \
         getMilliseconds >>= print\n  cycles <- getCycles\n  print (cycles `div` 50000)\n",
    );
    assert_eq!(desk.run("redgen run p.fl --board de2-115").ok(), "0\n2\n2\n");
}

#[test]
fn doctor_tells_found_from_missing_from_too_old() {
    let desk = Desk::new("main = 1");
    crate::build::stand_in(&desk, "iverilog", "echo 'Icarus Verilog version 9.7 (stable)'");
    let with_tools = |line| Ran::from(crate::build::with_tools(&desk, line).output().unwrap());
    crate::build::stand_in(&desk, "yosys", "echo 'Yosys 0.100 (git sha1 0)'");
    let table = with_tools("redgen doctor").ok();
    let row = |tool: &str| table.lines().find(|row| row.starts_with(tool)).unwrap();
    assert!(row("verilator").contains("missing") && row("verilator").contains("apt install"));
    assert!(row("iverilog").contains("too old: 9.7"));
    assert!(row("yosys").contains("found 0.100"));

    with_tools("redgen cosim p.fl").fails(5, &["verilator is not installed"]);
    with_tools("redgen cosim p.fl --simulator icarus").fails(5, &["9.7 is too old"]);
    with_tools("redgen verilog p.fl --board ulx3s-85f").ok();
}

#[test]
fn completions_know_the_flags() {
    let desk = Desk::new("");
    for shell in ["zsh", "fish"] {
        assert!(desk.run(&format!("redgen completions {shell}")).ok().contains("int-width"));
    }
    desk.write("script", desk.run("redgen completions bash").ok());
    let press_tab = "source ./script; COMP_WORDS=(redgen run --int); COMP_CWORD=2; \
                     _redgen redgen --int run; echo ${COMPREPLY[@]}";
    assert_eq!(desk.run(&format!("bash -c '{press_tab}'")).ok(), "--int-width\n");
}
