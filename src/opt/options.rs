//! What the optimiser may do.

use super::Pass;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// 0: nothing. 1: the local passes. 2: everything.
    pub level: u8,
    /// Evaluate before a call the arguments that the callee is sure to evaluate.
    pub strictness: bool,
    /// Compute a primitive in a strict argument before the call, in place of a thunk.
    pub cps: bool,
    /// The code generator will speculate primitives.
    pub prs: bool,
    /// How far the code may grow, as a percentage of the usual allowance.
    pub growth: u32,
    /// One of [`Options::OPTIONAL`] to leave out, to see what it is worth.
    pub without: Option<&'static str>,
}

impl Options {
    /// The passes that no other depends on.
    pub const OPTIONAL: &[&str] = super::STAGES.split_at(2).1;

    /// What `-O0`, `-O1` or `-O2` chooses.
    pub fn at_level(level: u8) -> Options {
        Options {
            level,
            strictness: level >= 2,
            cps: level >= 2,
            prs: level >= 1,
            growth: 100,
            without: None,
        }
    }

    pub(super) fn runs(&self, pass: Pass) -> bool {
        match pass {
            Pass::Lift | Pass::Simplify => true,
            _ if self.without == Some(pass.into()) => false,
            Pass::Strictness => self.strictness,
            Pass::Cps => self.cps,
            Pass::Speculate => self.prs && self.level >= 2,
            Pass::Float | Pass::Arity | Pass::Eager => self.level >= 1,
            _ => self.level >= 2,
        }
    }

    /// The options to try next when the code does not fit, if any could make it smaller.
    pub fn smaller(self) -> Option<Options> {
        match self.growth {
            _ if self.level == 0 => None,
            0 => Some(Options::at_level(0)),
            1..=25 => Some(Options { growth: 0, ..self }),
            more => Some(Options { growth: more / 2, ..self }),
        }
    }
}

impl Default for Options {
    fn default() -> Self {
        Options::at_level(2)
    }
}
