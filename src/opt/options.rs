//! What the optimiser may do.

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
}

impl Options {
    /// What `-O0`, `-O1` or `-O2` chooses.
    pub fn at_level(level: u8) -> Options {
        Options { level, strictness: level >= 2, cps: level >= 2, prs: level >= 1, growth: 100 }
    }

    pub(super) fn runs(&self, stage: &str) -> bool {
        match stage {
            "lift" | "simplify" => true,
            "strictness" => self.strictness,
            "cps" => self.cps,
            "float" | "arity" | "eager" => self.level >= 1,
            _ => self.level >= 2,
        }
    }

    /// The options to try next when the code does not fit, if any could make it smaller.
    pub fn smaller(self) -> Option<Options> {
        match self.growth {
            _ if self.level == 0 => None,
            0 => Some(Options::at_level(0)),
            ..=25 => Some(Options { growth: 0, ..self }),
            more => Some(Options { growth: more / 2, ..self }),
        }
    }
}

impl Default for Options {
    fn default() -> Self {
        Options::at_level(2)
    }
}
