//! A run of the simulator, told step by step in the source's own words.
//!
//! The `recorder` folds cycles into steps, each a list of `events` and a `sentence`, and keeps a
//! picture of the `machine` in which no two nodes ever share a number. A step prints as a line of
//! text. A [`Page`] collects the steps, chooses the nodes to show in its `picture`, and gives each
//! a place by `layout`.
//!
//! ```
//! use redgen::compile::{Options, compile_apart};
//! use redgen::devices::Bench;
//! use redgen::machine::Config;
//! use redgen::source::Source;
//! use redgen::view::{Recorder, Words};
//!
//! let source = Source::from_text("twice.fl", "main = let x = 1 + 2 in x * x");
//! let image = compile_apart(&source, &Config::default(), &Options::at_level(0))?;
//! let words = Words::new(&image, &source);
//! let mut sentences = Vec::new();
//! let mut bench = Bench::new(std::io::empty(), std::io::sink());
//! Recorder::new(&words, 0..1000).run(&mut bench, 1000, &mut |step| sentences.push(step.sentence()));
//! assert!(sentences.iter().any(|sentence| sentence.contains("3 * 3 = 9")));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod events;
mod layout;
mod machine;
mod page;
mod picture;
mod recorder;
mod sentence;
mod words;

pub use events::Step;
pub use page::Page;
pub use recorder::Recorder;
pub use words::Words;
