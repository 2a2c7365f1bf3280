//! The primitives of Core.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Prim {
    Add,
    Sub,
    Mul,
    Quot,
    Rem,
    Div,
    Mod,
    And,
    Or,
    Xor,
    /// Never overflows. A count that is negative or past the width shifts every bit out.
    ShiftLeft,
    /// Arithmetic, with counts as for `ShiftLeft`.
    ShiftRight,
    /// Like the other comparisons, falls back on `Program::compare` for data.
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    /// Whether a variable is a number already. It alone does not evaluate its operand, and it may
    /// always answer `False`. It is only ever the scrutinee of a `case`.
    Ready,
    /// The character with this code.
    Chr,
    /// A constructor's tag, or a negative number for any other value.
    Tag,
    /// The value in one of the four slots of a constructor's node; 0 in an unused one. Past four
    /// fields, the last slot holds a `Con::LINK` with the rest, laid out in the same way.
    Slot(u8),
    /// Reads the device at an address. An effect.
    Load,
    /// As `Load`, for lazy input. It is no effect: each read is made by the thunk that the last one
    /// built, so they stay in order, and no evaluation moves across an effect.
    Input,
    /// `Store address value` gives 0. An effect.
    Store,
    /// A new mutable cell, with the first field of a `Con::LINK` in it. A primitive evaluates its
    /// operands and its result, so contents go in and out in such a link. An effect.
    ///
    /// A cell must never be the value of a thunk or a call, whose node would become a copy of it.
    /// So it is only ever named by a `case`, passed on or kept in a constructor. The verifier checks
    /// this of each variable that it sees made or used as a cell.
    NewCell,
    /// What a cell holds, in a link. An effect.
    ReadCell,
    /// `WriteCell cell link` gives 0. An effect.
    WriteCell,
}

impl Prim {
    /// What [`Prim::Tag`] gives for an integer, a character and a function.
    pub const INTEGER_TAG: i64 = -1;
    pub const CHARACTER_TAG: i64 = -2;
    pub const FUNCTION_TAG: i64 = -3;

    pub fn arity(self) -> usize {
        use Prim::*;
        match self {
            Ready | Chr | Tag | Slot(_) | Load | Input | NewCell | ReadCell => 1,
            _ => 2,
        }
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Prim::Eq | Prim::Ne | Prim::Lt | Prim::Le | Prim::Gt | Prim::Ge)
    }

    /// Whether it takes no cycle of its own, and can be speculated.
    pub fn is_fast(self) -> bool {
        matches!(self, Prim::Add | Prim::Sub) || self.is_comparison()
    }

    /// Whether it computes with two numbers, or compares them.
    pub fn is_arithmetic(self) -> bool {
        self.arity() == 2 && !matches!(self, Prim::Store | Prim::WriteCell)
    }

    /// Whether the result is an integer, and no character.
    pub fn gives_integer(self) -> bool {
        self.gives_number() && self != Prim::Chr
    }

    /// Whether the result is an integer or a character.
    pub fn gives_number(self) -> bool {
        !self.is_comparison()
            && !matches!(self, Prim::Ready | Prim::Slot(_) | Prim::NewCell | Prim::ReadCell)
    }
}
