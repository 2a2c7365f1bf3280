//! How much code memory to spend on speed.

/// How hard to try.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    /// A template stays within one block.
    Plain,
    /// A template goes on into the next block, up to its first test.
    Compact,
    /// A template goes as far as it can, but does not bet that an atom is no thunk.
    Wary,
    Full,
}

/// How freely code memory may be spent to save cycles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Budget {
    /// The effort for code that the trial run reached, and for the rest.
    pub(super) busy: Effort,
    pub(super) idle: Effort,
    /// The share of the trial run's cycles that inlining a call must save.
    pub(super) inline: f32,
}

impl Budget {
    /// One template for each part of a function, to learn from.
    pub const PLAIN: Budget = Budget::new(Effort::Plain, Effort::Plain, 1.0);
    pub const SMALLEST: Budget = Budget::new(Effort::Compact, Effort::Compact, 1.0);
    /// From the fastest code downward.
    pub const LADDER: [Budget; 5] = [
        Budget::new(Effort::Full, Effort::Full, 0.0003),
        Budget::new(Effort::Full, Effort::Compact, 0.0003),
        Budget::new(Effort::Full, Effort::Compact, 0.001),
        Budget::new(Effort::Full, Effort::Compact, 0.004),
        Budget::new(Effort::Full, Effort::Compact, 1.0),
    ];
    /// Leaves the machine to count how often an atom is a thunk.
    pub(super) const TRIAL: Budget = Budget::new(Effort::Wary, Effort::Wary, 1.0);

    const fn new(busy: Effort, idle: Effort, inline: f32) -> Budget {
        Budget { busy, idle, inline }
    }
}
