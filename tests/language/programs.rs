//! Whole programs, each beside the output that it must give and any input that it reads.
//! GHC gives the same output for those in `haskell`.

use std::fs;
use std::path::{Path, PathBuf};

use super::*;

fn programs_in(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let found: Vec<_> = paths.filter(|path| path.extension() == Some("fl".as_ref())).collect();
    assert!(!found.is_empty());
    found
}

fn beside(program: &Path, extension: &str) -> Option<String> {
    fs::read_to_string(program.with_extension(extension)).ok()
}

fn check_all(folder: &str, config: &Config) {
    // The one that never ends has a test of its own.
    for path in programs_in(folder).into_iter().filter(|path| !path.ends_with("blink.fl")) {
        let (input, output) =
            (beside(&path, "in").unwrap_or_default(), beside(&path, "out").unwrap());
        check(&Source::from_path(&path).unwrap(), config, &input, &output);
    }
}

#[test]
fn examples_print_what_is_recorded() {
    check_all("programs", &Config::default());
}

#[test]
fn blink_counts_twice_a_second() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("programs/blink.fl");
    let source = Source::from_path(&path).unwrap();
    let image = compile(&source, &Config::default(), &Default::default()).unwrap();
    let mut bench = Bench::new(std::io::empty(), Vec::new());
    bench.khz = 1000;
    let mut simulator = Simulator::new(&image);
    for (milliseconds, leds) in [(490, 1), (510, 2), (1010, 3)] {
        simulator.run(&mut bench, milliseconds * 1000);
        assert_eq!(bench.leds, leds);
    }
}

#[test]
fn haskell_means_what_it_does_to_ghc() {
    check_all("tests/language/haskell", &Config { templates: 8192, ..Config::default() });
}

#[test]
fn benchmarks_print_what_is_recorded_and_keep_little_alive() {
    for path in programs_in("programs/bench") {
        let run = run(&Source::from_path(&path).unwrap(), &Config::default(), 2, &[]);
        assert_eq!(Some(run.output), beside(&path, "out"), "{path:?}");
        assert!(run.stats.peak_live < 3000, "{path:?} keeps {} nodes", run.stats.peak_live);
    }
}

#[test]
fn all_of_the_library_lowers_to_sound_core_at_any_width() {
    for module in redgen::prelude::modules() {
        let source = redgen::prelude::source(module).unwrap();
        let starts = source.text().lines().filter(|line| line.starts_with(char::is_lowercase));
        let words = starts.filter_map(|line| line.split(' ').next());
        let keywords = ["module", "import", "data", "newtype", "type", "infix", "infixl", "infixr"];
        // What a module keeps to itself is reached from what it lists.
        let header = source.text().split_once(&format!("module {module}")).unwrap().1;
        let exports = header.split_once("where").unwrap().0;
        let is_open = !exports.contains('(')
            || [',', ')'].iter().any(|end| exports.contains(&format!("module {module}{end}")));
        let words = words.filter(|word| {
            is_open || exports.split([' ', ',', '(', ')', '\n']).any(|it| it == *word)
        });
        // Single letters are the left operands of operators, as `xs` is.
        let names: Vec<_> = words
            .filter(|word| !keywords.contains(word) && word.len() > 1 && !word.starts_with("xs"))
            .map(|word| format!("M.{word}"))
            .collect();
        let program =
            text(&format!("import qualified {module} as M\nmain = [{}]", names.join(", ")));
        for int_width in [16, 32, 64] {
            let lowered =
                redgen::lower::program(&program, &Config { int_width, ..Config::default() });
            lowered.unwrap_or_else(|errors| panic!("{errors}")).verify().unwrap();
        }
    }
}
