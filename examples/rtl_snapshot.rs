//! Keeps generated RTL in a repository, with a test that fails when it is out of date.
//!
//! To use it in your own crate, depend on `redgen`, copy this file to `examples/`, and change the
//! two paths. Then:
//!
//! ```sh
//! cargo run --example rtl_snapshot    # writes the snapshot
//! cargo test --example rtl_snapshot   # shows a diff if it has changed
//! ```

use std::error::Error;
use std::io;
use std::path::Path;

use redgen::compile::{Options, compile};
use redgen::devices::Bench;
use redgen::machine::Config;
use redgen::rtl::{Design, Expected, Prefix};
use redgen::source::Source;

const PROGRAM: &str = "programs/fib.fl";
const SNAPSHOT: &str = "rtl-out/fib";

fn design() -> Result<Design, Box<dyn Error>> {
    let image = compile(&Source::from_path(PROGRAM)?, &Config::default(), &Options::default())?;
    let mut devices = Bench::new(io::empty(), io::sink());
    let expected = Expected::record(&image, &mut devices, Expected::USUAL_CYCLES);
    Ok(Design::new(&image, &expected, None, &Prefix::default())?)
}

fn main() -> Result<(), Box<dyn Error>> {
    Ok(design()?.write(Path::new(SNAPSHOT))?)
}

#[test]
fn the_snapshot_is_current() -> Result<(), Box<dyn Error>> {
    let diff = design()?.diff(Path::new(SNAPSHOT))?;
    assert!(diff.is_empty(), "{diff}");
    Ok(())
}
