//! The optimiser: passes from Core to Core.

mod options;

pub use options::Options;

use crate::ir::Program;
use crate::machine::Config;

/// The names that an observer may be given, in the order of the passes.
pub const STAGES: &[&str] = &[];

/// Is shown the name of each pass that has run, and a function that gives the result as text.
pub type Observer<'a> = &'a mut dyn FnMut(&str, &dyn Fn() -> String);

/// Runs the passes that `options` ask for.
pub fn optimise(_: &mut Program, _: &Options, _: &Config, _: Observer) {}
