//! The ways in which a run can fail.

use strum::{FromRepr, VariantArray};

use super::Code;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, FromRepr, VariantArray, strum::Display)]
#[repr(u8)]
pub enum FaultKind {
    #[strum(to_string = "failed match")]
    FailedMatch,
    #[strum(to_string = "integer overflow")]
    Overflow,
    #[strum(to_string = "division by zero")]
    DivisionByZero,
    #[strum(to_string = "black hole")]
    BlackHole,
    #[strum(to_string = "stack overflow")]
    StackOverflow,
    #[strum(to_string = "heap exhausted")]
    HeapExhausted,
    #[strum(to_string = "type error")]
    TypeError,
    /// The program called `error`.
    #[strum(to_string = "error")]
    Error,
}

/// A fault as the core reports it. [`Image::place_of`](super::Image::place_of) finds its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    pub kind: FaultKind,
    pub template: Code,
    /// The number of an ALU, [`Fault::TABLE`] or [`Fault::TEMPLATE`].
    pub unit: u8,
}

impl Fault {
    /// The template is the first of a table of alternatives that had no place for a value.
    pub const TABLE: u8 = 6;
    /// The template as a whole.
    pub const TEMPLATE: u8 = 7;
}
