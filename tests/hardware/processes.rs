//! Signals, pipes, terminals, the tools that redgen starts, and the cache that runs share.

use std::fs::{self, File};
use std::io::Read;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serialport::{SerialPort, TTYPort};

use crate::build::stand_in;
use crate::{Desk, ENDLESS, Ran};

/// Bounds a wait for what must happen, so that a failure is not a hang.
const PATIENCE: Duration = Duration::from_mins(2);

fn spawn(command: &mut Command) -> Child {
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn end(child: Child, signal: Signal) -> Ran {
    kill_process(Pid::from_child(&child), signal).unwrap();
    child.wait_with_output().unwrap().into()
}

#[track_caller]
fn wait_until(holds: impl Fn() -> bool) {
    let pause = Duration::from_millis(10);
    let tries = 0..PATIENCE.as_millis() / pause.as_millis();
    assert!(tries.inspect(|_| sleep(pause)).any(|_| holds()));
}

/// `redgen`, with the desk's own temporary folder, by which its descendants can be known.
fn tracked(desk: &Desk, line: &str) -> Command {
    fs::create_dir_all(desk.path("tmp")).unwrap();
    let mut command = desk.command(line);
    command.env("TMPDIR", desk.path("tmp"));
    command
}

fn descendants(desk: &Desk) -> usize {
    let mark = format!("TMPDIR={}", desk.path("tmp").display());
    let environments = fs::read_dir("/proc").unwrap().flatten();
    let environments = environments.flat_map(|entry| fs::read(entry.path().join("environ")));
    environments.filter(|all| all.split(|&byte| byte == 0).any(|it| it == mark.as_bytes())).count()
}

#[test]
fn a_closed_pipe_and_ctrl_c_end_a_run_quietly() {
    let desk = Desk::new(ENDLESS);
    // Verilator's makefiles do not take a folder with a space in its name, as the desk's has.
    desk.run("redgen cosim p.fl --max-cycles 1").fails(3, &["cycle limit"]);
    for command in ["run", "cosim"] {
        for (interrupt, code) in [(false, 0), (true, 130)] {
            let mut child = spawn(&mut tracked(&desk, &format!("redgen {command} p.fl")));
            let mut start = [0; 6];
            child.stdout.as_mut().unwrap().read_exact(&mut start).unwrap();
            assert_eq!(&start, b"again ");
            match interrupt {
                true => kill_process(Pid::from_child(&child), Signal::INT).unwrap(),
                false => child.stdout = None,
            }
            let ran = Ran::from(child.wait_with_output().unwrap());
            assert_eq!((ran.code, &*ran.err), (Some(code), ""));
            wait_until(|| descendants(&desk) == 0);
            assert_eq!(fs::read_dir(desk.path("tmp")).unwrap().count(), 0);
        }
    }
}

#[test]
fn ctrl_c_leaves_no_files_behind_a_program_that_waits_for_input() {
    let desk = Desk::new("main = putStr \"?\" >> getLine >>= putStr");
    let mut command = tracked(&desk, "redgen cosim p.fl --simulator icarus");
    let mut child = spawn(command.stdin(Stdio::piped()));
    let _keyboard = child.stdin.take();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    assert_eq!(end(child, Signal::INT).code, Some(130));
    assert_eq!(fs::read_dir(desk.path("tmp")).unwrap().count(), 0);
}

#[test]
fn a_chosen_tool_must_exist_and_finds_the_programs_beside_it() {
    let desk = Desk::new("main = 1");
    stand_in(&desk, "verilator", "its-own-compiler");
    stand_in(&desk, "its-own-compiler", "echo the compiler ran; exit 1");
    for (tool, words) in [("bin/verilator", "the compiler ran"), ("absent", "REDGEN_VERILATOR is")]
    {
        let mut command = desk.command("redgen cosim p.fl");
        command.env("REDGEN_VERILATOR", desk.path(tool));
        Ran::from(command.output().unwrap()).fails(5, &[words]);
    }
}

#[test]
fn no_tool_outlives_redgen_however_it_ends() {
    let desk = Desk::new("main = 1");
    stand_in(&desk, "verilator", "sleep 1000 & sleep 1000 & wait");
    for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
        let mut command = tracked(&desk, "redgen cosim p.fl");
        let child = spawn(command.env("REDGEN_VERILATOR", desk.path("bin/verilator")));
        // redgen, the guard, the tool and its two children.
        wait_until(|| descendants(&desk) == 5);
        assert_eq!(end(child, signal).err, "");
        wait_until(|| descendants(&desk) == 0);
    }
}

#[test]
fn progress_shows_on_a_terminal_and_not_in_a_pipe() {
    let desk = Desk::new("spin n = if n < 0 then n else spin (1 - n)\nmain = spin 0");
    let (mut screen, terminal) = TTYPort::pair().unwrap();
    screen.set_timeout(PATIENCE).unwrap();
    let terminal = File::options().write(true).open(terminal.name().unwrap()).unwrap();

    // The one in a pipe starts first, so it has run as long when the other shows its progress.
    let piped = spawn(desk.command("redgen run p.fl").env("TERM", "xterm"));
    let shown = desk.command("redgen run p.fl").env("TERM", "xterm").stderr(terminal).spawn();
    let mut seen = Vec::new();
    let mut bytes = std::io::BufReader::new(screen).bytes().map_while(Result::ok);
    let progressed = bytes.any(|byte| {
        seen.push(byte);
        seen.ends_with(b" cycles")
    });
    let (piped, _) = (end(piped, Signal::INT), end(shown.unwrap(), Signal::INT));
    assert!(progressed, "{}", String::from_utf8_lossy(&seen));
    assert_eq!(piped, Ran { code: Some(130), out: String::new(), err: String::new() });
}

#[test]
fn runs_at_the_same_time_share_one_build() {
    let desk = Desk::new("main = 1");
    stand_in(&desk, "model", "echo the model ran; exit 1");
    let (log, model) = (desk.path("log"), desk.path("bin/model"));
    let build = format!("echo built >> {log:?}; sleep 1; install -D {model:?} obj/model");
    stand_in(&desk, "verilator", &format!("[ $1 = --version ] && exit; {build}"));
    let start = |()| {
        let mut command = desk.command("redgen cosim p.fl");
        command.env("REDGEN_VERILATOR", desk.path("bin/verilator"));
        spawn(command.env("REDGEN_CACHE", desk.path("cache")))
    };
    for child in [(); 3].map(start) {
        Ran::from(child.wait_with_output().unwrap()).fails(5, &["the model ran"]);
    }
    assert_eq!(desk.read("log"), "built\n");
}
