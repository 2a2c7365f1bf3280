//! The command line, the generated designs, co-simulation and boards, tried as a user would.

mod boards;
mod build;
mod commands;
mod cosim;
mod designs;
mod external;
mod loader;
mod manual;
mod processes;
mod sdram;
mod speed;
mod view;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use redgen::compile::{Options, compile};
use redgen::machine::{Config, Image};
use redgen::source::Source;
use tempfile::TempDir;

/// Allocates enough to be collected several times, and prints 200010000.
const SUM: &str = "total [] n = n\ntotal (x : xs) !n = total xs (n + x)\n\
                   upTo a b = if a > b then [] else a : upTo (a + 1) b\n\
                   pair xs = zip xs (tail xs)\n\
                   main = total (map snd (pair (upTo 0 20000))) 0\n";
/// Prints its input in capitals.
const SHOUT: &str = "import Data.Char\nmain = interact (map toUpper)\n";
const ENDLESS: &str = "main = putStr (cycle \"again \")\n";
/// Fails in `share`, after some output.
const DIVIDES: &str = "share n = 100 `div` n\nmain = mapM_ (print . share) [2, 1, 0]\n";

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn image(text: &str, config: &Config) -> Image {
    compile(&Source::from_text("test.fl", text), config, &Options::default()).unwrap()
}

/// An empty folder in which commands are run.
struct Desk(TempDir);

/// What a command did.
#[derive(Debug, PartialEq)]
struct Ran {
    code: Option<i32>,
    out: String,
    err: String,
}

impl Desk {
    /// With `program` in `p.fl`. The space is there to catch careless quoting.
    fn new(program: &str) -> Desk {
        let desk = Desk(TempDir::with_prefix("redgen test").unwrap());
        desk.write("p.fl", program);
        desk.write("stdin", "");
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// Replaces text that must be there.
    fn edit(&self, name: &str, from: &str, to: &str) {
        let text = self.read(name);
        assert!(text.contains(from), "{name} has no {from:?}");
        self.write(name, text.replacen(from, to, 1));
    }

    /// Its standard input is the file `stdin`.
    fn command(&self, line: &str) -> Command {
        let words = shlex::split(line).unwrap();
        let redgen = words[0] == "redgen";
        let mut command =
            Command::new(if redgen { env!("CARGO_BIN_EXE_redgen") } else { &words[0] });
        command
            .args(&words[1..])
            .current_dir(&self.0)
            .stdin(File::open(self.path("stdin")).unwrap());
        command
    }

    fn run(&self, line: &str) -> Ran {
        self.command(line).output().unwrap_or_else(|error| panic!("{line}: {error}")).into()
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran { code: output.status.code(), out: text(&output.stdout), err: text(&output.stderr) }
    }
}

impl Ran {
    /// The standard output of a command that must have succeeded.
    #[track_caller]
    fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{}\n{}", self.out, self.err);
        self.out
    }

    /// The same for a command that must have failed, and said each of `words`.
    #[track_caller]
    fn fails(self, code: i32, words: &[&str]) -> String {
        assert_eq!(self.code, Some(code), "{}\n{}", self.out, self.err);
        for word in words {
            assert!(self.err.contains(word), "no {word:?} in:\n{}", self.err);
        }
        self.out
    }
}
