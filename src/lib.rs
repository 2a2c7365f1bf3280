//! Compiles F-lite, a lazy subset of Haskell, to Reduceron templates, and generates the Verilog of
//! the core that runs them. Errors are typed, and nothing is printed.
//!
//! | To | Use |
//! |---|---|
//! | Describe a core | [`machine::Config`], or [`board::Board::core`] |
//! | Compile a [`source::Source`] to a [`machine::Image`] | [`compile::compile`] |
//! | Run an image | [`sim::Simulator`], with [`devices::Bench`] or your own [`sim::Devices`] |
//! | Get the core's Verilog | [`rtl::core::files`] |
//! | Get a whole design, with its testbench | [`rtl::Design`] |
//! | Hold the Verilog to the simulator | [`cosim::Cosim`] |
//!
//! # Compiling and running
//!
//! ```
//! use redgen::compile::{Options, compile};
//! use redgen::devices::Bench;
//! use redgen::machine::Config;
//! use redgen::sim::{Outcome, Simulator};
//! use redgen::source::Source;
//!
//! let source = Source::from_text("squares.fl", "main = sum [n * n | n <- [1 .. 10]]");
//! let image = compile(&source, &Config::default(), &Options::default())?;
//! println!("{}", image.listing());
//!
//! let mut bench = Bench::new(std::io::empty(), Vec::new());
//! let mut simulator = Simulator::new(&image);
//! assert_eq!(simulator.run(&mut bench, 1_000_000), Outcome::Done);
//! assert_eq!(bench.output, b"385\n");
//!
//! let wrong = Source::from_text("wrong.fl", "main = summ []");
//! let error = compile(&wrong, &Config::default(), &Options::default()).unwrap_err();
//! assert!(error.to_string().starts_with("wrong.fl:1:8"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Verilog
//!
//! The same inputs give the same bytes, so a design can be checked in and tested as a snapshot.
//! `examples/rtl_snapshot.rs` does that.
//!
//! ```
//! # use redgen::{compile::{Options, compile}, devices::Bench, source::Source};
//! use redgen::board::Board;
//! use redgen::cosim::{self, Cosim};
//! use redgen::rtl::{Design, Expected, Prefix};
//!
//! let board = Board::find("ulx3s-85f")?;
//! let source = Source::from_text("answer.fl", "main = 6 * 7");
//! let image = compile(&source, &board.core(), &Options::default())?;
//!
//! let mut bench = Bench::new(std::io::empty(), std::io::sink());
//! let expected = Expected::record(&image, &mut bench, 10_000);
//! let design = Design::new(&image, &expected, Some(&board), &Prefix::default())?;
//! assert!(design.files["redgen_top.v"].contains("module redgen_top"));
//!
//! // This needs Verilator. A difference in any cycle is an error.
//! let mut cosim = Cosim::start(&image, &cosim::Options::default(), || ())?;
//! cosim.run(&mut bench, 10_000)?;
//! cosim.finish()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod bitstream;
pub mod board;
pub mod compile;
pub mod cosim;
pub mod devices;
pub mod diagnostic;
pub mod link;
pub mod machine;
pub mod profile;
pub mod rtl;
pub mod sim;
pub mod source;
pub mod tools;
pub mod view;
pub mod virtual_board;

// Public for the command line and the tests. They may change in any release.
#[doc(hidden)]
pub mod codegen;
#[doc(hidden)]
pub mod ir;
#[doc(hidden)]
pub mod lower;
#[doc(hidden)]
pub mod opt;
#[doc(hidden)]
pub mod prelude;
#[doc(hidden)]
pub mod staged;
#[doc(hidden)]
pub mod syntax;
