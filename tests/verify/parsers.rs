//! What must hold of every parser, whatever it is given. The fuzzers in `fuzz/` call these, and
//! the test runs them on the repository's own files, whole and cut short.

use redgen::board::Board;
use redgen::compile::{Options, compile};
use redgen::devices::Bench;
use redgen::machine::{self, Alloc, Bits, Config, Encoding, Header, Mode, Transfer};
use redgen::sim::Simulator;
use redgen::source::Source;

/// What is accepted is seldom well typed, and must keep the machine's invariants all the same.
pub fn source(bytes: &[u8]) {
    let config = Config { heap: 512, ..Config::default() };
    let options = Options::at_level((bytes.len() % 3) as u8);
    let compiled = Source::from_reader("fuzzed.fl", bytes)
        .map_err(|error| error.to_string())
        .and_then(|source| compile(&source, &config, &options).map_err(|error| error.to_string()));
    match compiled {
        Ok(image) => {
            let mut bench = Bench::new(&b"1 + 2\n"[..], Vec::new());
            Simulator::new(&image).checked().run(&mut bench, 2000);
        }
        Err(message) => assert!(message.starts_with("fuzzed.fl"), "{message}"),
    }
}

pub fn board(bytes: &[u8]) {
    let Ok(text) = str::from_utf8(bytes) else { return };
    match Board::parse("fuzzed.toml", text) {
        Ok(board) => drop((board.check_fit(&board.core()), board.clock())),
        Err(error) => assert!(error.to_string().contains("fuzzed.toml"), "{error}"),
    }
}

/// A word of the code memory is refused, or is a template that survives being encoded again.
pub fn word(bytes: &[u8]) {
    let encoding = Encoding::new(Config::default());
    let mut word = Bits::zero(encoding.template.width);
    for (n, &byte) in bytes.iter().enumerate().take(4 * word.0.len()) {
        word.0[n / 4] |= u32::from(byte) << (n % 4 * 8);
    }
    let Some(mut template) = encoding.decode(&word) else { return };
    let again = encoding.decode(&encoding.encode(&template)).unwrap();
    // Encoding settles two things: the exit of a template without a test, and that what a selector
    // selects from is shared.
    if template.alus.iter().flatten().all(|alu| alu.mode != Mode::Test) {
        template.otherwise = template.unready.unwrap_or(template.otherwise);
    }
    let mut nodes = Vec::from_iter(template.allocs.into_iter().flatten());
    if let Transfer::Fill { header, .. } = template.transfer {
        nodes.push(Alloc { header, fields: template.fields });
    }
    for Alloc { header, fields: [first, ..] } in nodes {
        let shared = matches!(header, Header::Select(..))
            && !matches!(first, machine::Source::Zero | machine::Source::Literal(_));
        template.share |= u32::from(shared) << first.index();
    }
    assert_eq!(again, template);
}

#[test]
fn the_seeds_pass_whole_and_cut_short() {
    let files = |folder: &str, extension: &str| {
        let entries = std::fs::read_dir(crate::in_repository(folder)).unwrap();
        let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        paths.retain(|path| path.extension().is_some_and(|it| it == extension));
        paths.into_iter().map(|path| std::fs::read(path).unwrap())
    };
    for text in files("programs", "fl") {
        source(&text);
        source(&text[..text.len() / 2]);
        text.chunks(64).for_each(word);
    }
    for text in files("boards", "toml") {
        (0..=8).for_each(|eighths| board(&text[..text.len() * eighths / 8]));
    }
}
