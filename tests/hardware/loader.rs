//! The loader and the devices, on the virtual board and through the serial code of a real one.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::Stdio;
use std::time::Duration;
use std::{iter, thread};

use redgen::board::Board;
use redgen::board::protocol::{self, Command, Decoder, Heard, Notice};
use redgen::link::Link;
use redgen::machine::{Config, Image};
use redgen::virtual_board::{Glance, VirtualBoard};
use serialport::{SerialPort, TTYPort};

use crate::{DIVIDES, Desk, ENDLESS, SHOUT, image, in_repository};

const LIGHT: &str = "import System.Board\nmain = setLeds 5";

fn board() -> Board {
    Board::find(Board::DEFAULT).unwrap()
}

fn program(text: &str) -> Image {
    image(text, &Config::default())
}

fn power_up(built_in: &str) -> VirtualBoard {
    VirtualBoard::start(&program(built_in), &board(), || ()).unwrap()
}

/// Waits, for at most a simulated second, until the LEDs show `leds`.
fn until_lit(running: &mut VirtualBoard, reset: bool, buttons: u16, leds: u16) -> Glance {
    let start = running.glance(reset, buttons).unwrap().cycle;
    let glances = iter::repeat_with(|| running.glance(reset, buttons).unwrap());
    let second = board().clock().unwrap().khz() as u64 * 1000;
    let mut in_time = glances.take_while(|glance| glance.cycle < start + second);
    in_time.find(|glance| glance.leds == leds).expect("the LEDs never showed it")
}

/// A plain terminal on the board's port.
struct Terminal(TTYPort, Decoder);

impl Terminal {
    fn open(running: &VirtualBoard) -> Terminal {
        let port = serialport::new(running.port(), board().uart.baud).exclusive(false);
        Terminal(port.timeout(Duration::from_mins(1)).open_native().unwrap(), Decoder::default())
    }

    fn hear(&mut self) -> impl Iterator<Item = Heard> {
        let Terminal(port, decoder) = self;
        iter::repeat_with(|| {
            let mut byte = [0];
            port.read_exact(&mut byte).unwrap();
            decoder.push(byte[0])
        })
        .flatten()
    }

    /// Sends `bytes`, and gives the first notice that is not a credit.
    fn ask(&mut self, bytes: &[u8]) -> Notice {
        self.0.write_all(bytes).unwrap();
        let notice = |heard| match heard {
            Heard::Frame(notice, _) if notice != Notice::Credit => Some(notice),
            _ => None,
        };
        self.hear().find_map(notice).unwrap()
    }
}

#[test]
fn programs_are_loaded_in_turn_whatever_the_board_is_doing() {
    let desk = Desk::new(ENDLESS);
    let mut running =
        desk.command("redgen virtual-board p.fl").stdout(Stdio::piped()).spawn().unwrap();
    let port = BufReader::new(running.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let loads = thread::spawn(move || {
        let load = |flags: &str| desk.run(&format!("redgen load p.fl --port {port} {flags}"));

        // Over one that prints for ever: one that faults, in the cycle that `run` foretells.
        desk.write("p.fl", DIVIDES);
        assert_eq!(
            load("--report board.json").fails(3, &["division by zero in `share`"]),
            "50\n100\n"
        );
        desk.run("redgen run p.fl --report run.json").fails(3, &[]);
        assert_eq!(desk.json("board.json")["cycles"], desk.json("run.json")["cycles"]);

        // Over that: more input than the board can hold, and a last byte that is ESCAPE.
        let text = "the quick brown fox\n".repeat(40);
        desk.write("stdin", [text.as_bytes(), &[protocol::ESCAPE]].concat());
        desk.write(
            "p.fl",
            "copy t = ld32 0 t (\\b -> if b < 0 then error \"dry\" else st32 0 b (copy b))\nmain = copy 0",
        );
        let ran = load("");
        assert!(!ran.err.contains("overrun"), "{}", ran.err);
        assert_eq!(ran.fails(3, &["error in `copy`: dry"]), text + "\u{fffd}");

        desk.write("stdin", "");
        desk.write("p.fl", "import System.Board\nmain = print 1 >> getCycles >>= print");
        assert_eq!(load("").ok(), desk.run("redgen run p.fl").ok());
        load("--int-width 16").fails(1, &["another core"]);
        load("--external-heap").fails(1, &["another core"]);
        converse_with_the_calculator(&desk, &port);
    });
    let result = loads.join();
    running.kill().unwrap();
    running.wait().unwrap();
    result.unwrap();
}

#[test]
fn load_learns_that_the_heap_is_external_and_fills_the_sdram() {
    // The built-in program is cut off while it is busy with the memory.
    let board = board().with_external_heap().unwrap();
    let built_in = image("main = foldr (+) 0 (reverse [1 .. 60000])", &board.core());
    let mut running = VirtualBoard::start(&built_in, &board, || ()).unwrap();
    while running.glance(false, 0).unwrap().cycle < 200_000 {}

    let desk = Desk::new("main = foldr (+) 0 (reverse [1 .. 12000])");
    desk.run("redgen run p.fl").fails(3, &["--external-heap"]);
    assert_eq!(desk.run(&format!("redgen load p.fl --port {}", running.port())).ok(), "72006000\n");
}

/// Each line is typed only after the answer to the last has come.
fn converse_with_the_calculator(desk: &Desk, port: &str) {
    let mut command = desk.command(&format!("redgen load --port {port}"));
    command.arg(in_repository("programs/calculator.fl")).stderr(Stdio::null());
    let mut load = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut answers = BufReader::new(load.stdout.take().unwrap()).lines();
    for (typed, answer) in [("x = 6 * 7", "> 42"), ("(x - 2) / 8", "> 5")] {
        writeln!(load.stdin.as_ref().unwrap(), "{typed}").unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), answer);
    }
    load.stdin = None;
    assert!(load.wait().unwrap().success());
}

#[test]
fn the_built_in_program_talks_to_a_plain_terminal_and_reports_overrun() {
    let running =
        power_up("import System.Board\nmain = getLine >>= putStrLn . reverse >> sleep 9999");
    let mut terminal = Terminal::open(&running);
    terminal.0.write_all(b"stressed\n").unwrap();
    assert!(terminal.hear().take(9).eq(b"desserts\n".map(Heard::Plain)));

    let full = [&[b'x'; protocol::INPUT_BUFFER][..], &Command::Identify.bytes()].concat();
    assert_eq!(terminal.ask(&full), Notice::Identity);
    assert_eq!(terminal.ask(b"x"), Notice::Overrun);
}

#[test]
fn power_on_sends_nothing_and_leaves_the_program_whole() {
    let desk = Desk::new(LIGHT);
    desk.run("redgen verilog p.fl --board ulx3s-85f -o .").ok();
    desk.write("power_on_tb.v", include_str!("power_on_tb.v"));
    let simulate = "iverilog -s power_on_tb -o tb *.v && vvp -n tb";
    assert_eq!(desk.run(&format!("sh -c '{simulate}'")).ok(), "LEDs 5\n");
}

#[test]
fn a_damaged_or_cut_transfer_is_refused_and_never_run() {
    let mut running = power_up("spin n = spin (1 - n)\nmain = spin 0");
    let mut terminal = Terminal::open(&running);
    let whole = protocol::transfer(&program(LIGHT));
    let (body, go) = whole.split_at(whole.len() - 2);
    let mut flipped = whole.clone();
    flipped[20] ^= 4;
    let empty = [Command::Load.bytes(), [0, 0], [0, 0], Command::Go.bytes()].concat();
    let damaged =
        [flipped, [&body[..body.len() - 9], go].concat(), [body, b"x", go].concat(), empty];
    for transfer in damaged {
        assert_eq!(terminal.ask(&transfer), Notice::Refused);
        // Not even the reset button starts what is there.
        for reset in [true, true, false, false, false] {
            assert_eq!(running.glance(reset, 0).unwrap().leds, 0);
        }
    }
    // One transfer that just stops, even in the middle of a command, and then a whole one.
    assert_eq!(
        terminal.ask(&[&body[..30], &[protocol::ESCAPE], &whole].concat()),
        Notice::Accepted
    );
    until_lit(&mut running, false, 0, 5);
}

#[test]
fn load_tries_again_over_a_noisy_line() {
    let running = power_up(SHOUT);
    let (mut near, far) = TTYPort::pair().unwrap();
    near.set_timeout(Duration::from_mins(1)).unwrap();
    let mut to_board = Terminal::open(&running).0;
    let (mut from_board, mut to_host) =
        (to_board.try_clone_native().unwrap(), near.try_clone_native().unwrap());
    thread::spawn(move || io::copy(&mut from_board, &mut to_host));
    thread::spawn(move || -> io::Result<()> {
        for (count, byte) in BufReader::new(near).bytes().enumerate() {
            to_board.write_all(&[byte? ^ u8::from(count == 40)])?;
        }
        Ok(())
    });

    let ran =
        Desk::new("main = 6 * 7").run(&format!("redgen load p.fl --port {}", far.name().unwrap()));
    assert!(ran.err.contains("loading took"), "{}", ran.err);
    assert_eq!(ran.ok(), "42\n");
}

#[test]
fn load_gives_up_on_a_port_that_is_silent_busy_or_absent() {
    let desk = Desk::new("main = 1");
    let (_near, far) = TTYPort::pair().unwrap();
    desk.run(&format!("redgen load p.fl --port {}", far.name().unwrap()))
        .fails(5, &["no board answers"]);
    let _terminal = serialport::new(far.name().unwrap(), 9600).exclusive(false).open().unwrap();
    desk.run(&format!("redgen load p.fl --port {}", far.name().unwrap()))
        .fails(5, &["another program is using"]);
    desk.run("redgen load p.fl --port absent").fails(5, &["cannot open the serial port absent"]);
}

#[test]
fn buttons_leds_time_and_reset_work() {
    let mut running = power_up(
        "import System.Board\nfollow = getButtons >>= \\b -> setLeds (128 + b) >> follow\n\
         main = sleep 2 >> follow",
    );
    let lit = until_lit(&mut running, false, 0, 128);
    assert!(lit.cycle >= 2 * board().clock().unwrap().khz() as u64);
    until_lit(&mut running, false, 0b10010, 128 + 0b10010);
    until_lit(&mut running, true, 0, 0);
    until_lit(&mut running, false, 1, 129);
}

#[test]
fn a_program_of_some_size_loads_in_under_a_simulated_second() {
    let image = program(
        "import System.Board\nmain = setLeds 5 >> getLine >>= mapM_ (putStrLn . reverse) . words",
    );
    assert!(image.words().len() > 100, "{}", image.words().len());
    let mut running = power_up(ENDLESS);
    let mut link = Link::open(running.port(), board().uart.baud).unwrap();
    assert_eq!(link.identify().unwrap().core, Config::default());
    assert_eq!(link.load(&image).unwrap(), 1);
    let lit = until_lit(&mut running, false, 0, 5);
    let seconds = (lit.cycle - lit.first_byte.unwrap()) as f64 / board().clock().unwrap().mhz / 1e6;
    println!("{} templates in {seconds:.3} s", image.words().len());
    assert!(seconds < 1.0);
}
