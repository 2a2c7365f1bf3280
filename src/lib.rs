//! Compiles F-lite, a lazy subset of Haskell, to Reduceron templates, and generates the Verilog of
//! the core that runs them.
//!
//! ```
//! use redgen::compile::{Options, compile};
//! use redgen::devices::Bench;
//! use redgen::machine::Config;
//! use redgen::sim::{Outcome, Simulator};
//! use redgen::source::Source;
//!
//! let source = Source::from_text("squares.fl", "main = sum [n * n | n <- [1 .. 10]]");
//! let config = Config::default();
//! let image = compile(&source, &config, &Options::default())?;
//!
//! let mut bench = Bench::new(std::io::empty(), Vec::new());
//! let mut simulator = Simulator::new(&image);
//! assert_eq!(simulator.run(&mut bench, 1_000_000), Outcome::Done);
//! assert_eq!(bench.output, b"385\n");
//!
//! let verilog = redgen::rtl::core::files(&config)?;
//! assert_eq!(verilog[0].0, "redgen_core.v");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`rtl::Design`] is a whole design with its testbench, and [`cosim`] holds one to the simulator.

pub mod bitstream;
pub mod board;
pub mod codegen;
pub mod compile;
pub mod cosim;
pub mod devices;
pub mod diagnostic;
pub mod ir;
pub mod link;
pub mod lower;
pub mod machine;
pub mod opt;
pub mod place;
pub mod prelude;
pub mod profile;
pub mod rtl;
pub mod sim;
pub mod source;
pub mod staged;
pub mod syntax;
pub mod tools;
pub mod view;
pub mod virtual_board;
