//! Source text to Core.
//!
//! `modules` loads the files and `names` works out what each can see. One pass over a
//! definition then resolves its names, compiles its patterns and removes its sugar. The user's
//! definitions are all lowered, for their errors; the library's only when `main` reaches them.
//! Last, `link` numbers what is left and adds the code that prints the result.

mod bindings;
mod build;
mod context;
mod datatypes;
mod definitions;
mod expressions;
mod intrinsics;
mod link;
mod lists;
mod literals;
mod locals;
mod matching;
mod modules;
mod names;
mod outcome;
mod patterns;
mod records;
mod tables;
mod tags;

use context::Lowering;
use modules::Module;

use crate::diagnostic::{Diagnostics, Problem};
use crate::ir::Program;
use crate::machine::Config;
use crate::source::Source;

/// Holds the recursion of a program at the limit of nesting. Only the pages used are touched.
const STACK_BYTES: usize = 256 << 20;

/// Lowers the program whose `main` is in `source`, for a core with this width of integer.
pub fn program(source: &Source, config: &Config) -> Result<Program, Diagnostics> {
    stacker::grow(STACK_BYTES, || {
        let modules::Loaded { sources, modules, problems } = modules::load(source);
        let lowered = match problems.is_empty() {
            true => lower(&sources, &modules, config),
            false => Err(problems),
        };
        lowered.map_err(|problems| Diagnostics::new(problems, &sources))
    })
}

/// The files of the program whose `main` is in `source`, the library's included.
pub fn sources(source: &Source) -> Vec<Source> {
    stacker::grow(STACK_BYTES, || modules::load(source).sources)
}

/// York's F-lite has no `Either`, so a program may use `Left` and `Right`, undeclared, as
/// directions. One that compiles only without the prelude's `Either` is taken to mean that.
fn lower(sources: &[Source], modules: &[Module], config: &Config) -> Result<Program, Vec<Problem>> {
    let lowering = || Lowering::new(sources, modules, config);
    lowering()
        .link()
        .or_else(|problems| lowering().hiding_type_of("Left").link().map_err(|_| problems))
}
