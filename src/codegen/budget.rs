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
    /// The effort for busy code, and for the rest.
    pub(super) busy: Effort,
    pub(super) idle: Effort,
    /// Code is busy if the trial runs reached it in more than this share of their cycles.
    pub(super) busy_share: f32,
    /// The share of those cycles that inlining a call must save.
    pub(super) inline: f32,
}

impl Budget {
    /// One template for each part of a function, to learn from.
    pub const PLAIN: Budget = Budget::even(Effort::Plain);
    pub const SMALLEST: Budget = Budget::even(Effort::Compact);
    /// From the fastest code downward.
    pub const LADDER: [Budget; 7] = [
        Budget { idle: Effort::Full, ..Budget::selective(0.0, 0.0003) },
        Budget::selective(0.0, 0.0003),
        Budget::selective(0.0, 0.001),
        Budget::selective(0.0004, 0.002),
        Budget::selective(0.002, 0.006),
        Budget::selective(0.01, 0.02),
        Budget::selective(0.01, 1.0),
    ];
    /// Leaves the machine to count how often an atom is a thunk.
    pub(super) const TRIAL: Budget = Budget::even(Effort::Wary);

    const fn even(effort: Effort) -> Budget {
        Budget { busy: effort, idle: effort, busy_share: 0.0, inline: 1.0 }
    }

    const fn selective(busy_share: f32, inline: f32) -> Budget {
        Budget { busy: Effort::Full, idle: Effort::Compact, busy_share, inline }
    }
}
