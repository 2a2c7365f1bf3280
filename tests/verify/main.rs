//! Evidence that the compiler, the simulator and the RTL agree. See `docs/verification.md`.

mod assembled;
mod corners;
mod differential;
mod netlist;
mod oracle;
mod parsers;
mod planted;
mod random;
mod term;

use std::env;
use std::path::{Path, PathBuf};

use proptest::test_runner::{self, RngSeed, TestRunner};
use redgen::cosim::{self, Cosim, CosimError};
use redgen::devices::Bench;
use redgen::machine::{Config, External, Image, Overflow};
use redgen::sim::{Outcome, Stats};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The named configurations.
fn core(name: &str) -> Config {
    use Overflow::{Trap, Wrap};
    let (int_width, overflow, heap, stack, templates, speculation) = match name {
        "default" => return Config::default(),
        "external" => return with_small_caches(core("scarce")),
        "wide external" => return with_small_caches(core("wide")),
        "smallest" => (16, Trap, 64, 40, 64, false),
        "narrow" => (16, Wrap, 64, 1280, 4096, true),
        "scarce" => (32, Trap, 256, 2560, 4096, true),
        "wide" => (64, Trap, 1000, 999, 3000, true),
        "largest" => (64, Wrap, 1 << 22, 1 << 22, Config::MAX_TEMPLATES, true),
        _ => panic!("there is no core `{name}`"),
    };
    Config { int_width, overflow, heap, stack, templates, speculation, external: None }
}

/// The same sizes, in external memory. Nearly every access misses.
fn with_small_caches(core: Config) -> Config {
    Config { external: Some(External { cache: 64, window: 4, sdram: Default::default() }), ..core }
}

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn setting(variable: &str, usual: u32) -> u32 {
    env::var(variable).map_or(usual, |text| text.parse().unwrap())
}

/// Runs as many cases as the environment variable says, from the seed in `SEED`.
fn runner(variable: &str, usual: u32) -> TestRunner {
    TestRunner::new(test_runner::Config {
        cases: setting(variable, usual),
        rng_seed: RngSeed::Fixed(setting("SEED", 0).into()),
        max_shrink_iters: 500,
        failure_persistence: None,
        ..Default::default()
    })
}

struct Run {
    outcome: Outcome,
    output: Vec<u8>,
    stats: Stats,
}

fn in_lock_step(
    image: &Image,
    options: &cosim::Options,
    input: &[u8],
    max_cycles: u64,
) -> Result<Run, CosimError> {
    let (mut cosim, mut bench) = (Cosim::start(image, options, || ())?, Bench::new(input, vec![]));
    let outcome = cosim.run(&mut bench, max_cycles)?;
    cosim.finish()?;
    Ok(Run { outcome, output: bench.output, stats: *cosim.reference().stats() })
}
