//! Templates: what the machine does in one cycle.
//!
//! A template is all or nothing. If its tests pass and its operands are ready, it allocates,
//! refills the registers and the node in hand, and makes one transfer. If not, it has no effect,
//! and another template runs on the very same state.

use strum::{FromRepr, VariantArray};

use super::{ALLOCS, ALUS, Atom, Code, FIELDS, FaultKind, Header, LITERALS, REGISTERS, Tag};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Template {
    /// Integers, characters and constructors. All but the first are [short](Atom::is_short).
    pub literals: [Atom; LITERALS],
    /// Sources that are marked as shared wherever they go: a bit at each [`Source::index`].
    pub share: u32,
    /// These run side by side, on sources that are not [late](Source::is_late).
    pub alus: [Option<Alu>; ALUS],
    pub allocs: [Option<Alloc>; ALLOCS],
    /// The next registers. Dead ones are zero, or the collector would keep what they point to.
    pub registers: [Source; REGISTERS],
    /// The next node in hand: arguments, or the fields of a result.
    /// Zero for [`Transfer::Eval`] and [`Transfer::Enter`].
    pub fields: [Source; FIELDS],
    pub transfer: Transfer,
    /// Runs in place of this template if a test fails.
    pub otherwise: Code,
    /// Runs in place of this template if a test or a strict operation finds an operand that is
    /// not ready, whatever the other tests say. Without it, such an operand is a fault (its own
    /// if it is poison, else a type error) unless a test on ready operands fails. Never 0.
    pub unready: Option<Code>,
}

/// Where an atom comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Source {
    #[default]
    Zero,
    Register(u8),
    /// A field of the node in hand.
    Field(u8),
    Literal(u8),
    /// The pointer to a node that this template allocates.
    New(u8),
    /// The result of one of this template's operations.
    Alu(u8),
}

impl Source {
    pub const FIRST_REGISTER: usize = 1;
    pub const FIRST_FIELD: usize = Self::FIRST_REGISTER + REGISTERS;
    pub const FIRST_LITERAL: usize = Self::FIRST_FIELD + FIELDS;
    /// The late sources start at a power of two, so that one bit tells them from the others.
    pub const FIRST_NEW: usize = (Self::FIRST_LITERAL + LITERALS).next_power_of_two();
    pub const FIRST_ALU: usize = Self::FIRST_NEW + ALLOCS;
    pub const COUNT: usize = Self::FIRST_ALU + ALUS;

    pub fn index(self) -> usize {
        match self {
            Source::Zero => 0,
            Source::Register(n) => Self::FIRST_REGISTER + n as usize,
            Source::Field(n) => Self::FIRST_FIELD + n as usize,
            Source::Literal(n) => Self::FIRST_LITERAL + n as usize,
            Source::New(n) => Self::FIRST_NEW + n as usize,
            Source::Alu(n) => Self::FIRST_ALU + n as usize,
        }
    }

    pub fn all() -> impl Iterator<Item = Source> {
        let each = |count: usize, source: fn(u8) -> Source| (0..count as u8).map(source);
        std::iter::once(Source::Zero)
            .chain(each(REGISTERS, Source::Register))
            .chain(each(FIELDS, Source::Field))
            .chain(each(LITERALS, Source::Literal))
            .chain(each(ALLOCS, Source::New))
            .chain(each(ALUS, Source::Alu))
    }

    /// Whether the atom is known too late in the cycle to be an operand or to choose a template.
    pub fn is_late(self) -> bool {
        matches!(self, Source::New(_) | Source::Alu(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Alloc {
    pub header: Header,
    pub fields: [Source; FIELDS],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Alu {
    pub op: Op,
    pub mode: Mode,
    pub left: Source,
    pub right: Source,
}

/// An operand is ready if it is an integer or a character, unless the operation says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, FromRepr, VariantArray)]
#[repr(u8)]
pub enum Op {
    Add,
    Sub,
    /// Like the next three, gives `False` or `True`, whose tags are 0 and 1.
    Eq,
    Ne,
    Lt,
    Ge,
    /// Whether the tags are equal. Constructors and functions are ready. Only as a test.
    Is,
    /// Whether the tags differ. As for `Is`.
    IsNot,
    /// Always passes. Anything but a thunk or poison is ready. Only as a test.
    Evaluated,

    // The slow operations. One runs on the first ALU, is strict, and has no test beside it.
    // Its template is repeated until it is done.
    Mul = 16,
    Quot,
    Rem,
    Div,
    Mod,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    /// The left operand as a character.
    Chr,
    /// The left operand's tag; -1 for an integer, -2 for a character and -3 for a function.
    /// Ready as for `Evaluated`.
    Tag,
    /// Reads the device that the left operand names.
    Load,
    /// Writes the right operand to the device that the left one names, and gives 0.
    Store,
}

impl Op {
    pub fn is_slow(self) -> bool {
        self as u8 >= Op::Mul as u8
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, FromRepr, VariantArray)]
#[repr(u8)]
pub enum Mode {
    /// The result is demanded, so overflow is a fault, unless a test fails.
    Strict,
    /// The template goes ahead only if the comparison holds.
    Test,
    /// Speculation on operands that cannot be thunks. What would be a fault gives poison.
    Lazy,
    /// Speculation on any operands. The allocation with the same number as the ALU is the thunk
    /// for this operation: it happens, and its pointer is the result, only if an operand is not
    /// ready. Overflow gives poison.
    Speculate,
}

/// How a template ends. The atom to evaluate is the one bound for register
/// [`VALUE`](super::VALUE). It is not late, unless it is the integer from a strict operation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Transfer {
    Jump(Code),
    /// Pushes a frame with the first `saved` registers, and jumps. The callee sees all of them.
    /// With `boxed`, the result is written to the first new node, a [`Header::Hole`], so that
    /// the continuation gets a pointer to it.
    Call {
        to: Code,
        then: Continuation,
        saved: u8,
        boxed: bool,
    },
    /// Evaluates an atom, and goes on with the registers as they are now and the value.
    Eval(Continuation),
    /// Evaluates an atom, and gives its value to the frame on top of the stack.
    Enter,
    /// Gives a constructor or function with at least one field to the frame on top of the stack.
    Return(Tag),
    /// Overwrites the node that the next `VALUE` register points to with this header and the next
    /// node in hand, and jumps. The collector is given the node in hand as this template found it,
    /// so that must hold whatever pointers are overwritten.
    ///
    /// It completes a node of a cycle, allocated earlier with the same header and without
    /// pointers; or it assigns to a reference's cell, which has just been opened.
    Fill {
        to: Code,
        header: Header,
    },
    Fail(FaultKind),
    #[default]
    Halt,
}

/// What waits for a value: a table of templates. The chosen one finds the value in register
/// [`VALUE`](super::VALUE), its fields in hand, and the saved atoms in the other registers.
///
/// A call of an unknown function is a continuation too. Every bit of the function's code address
/// is part of the index, and the table's address picks among the function's entries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Continuation {
    /// The next template is `table | tag & ((1 << bits) - 1)`.
    pub table: Code,
    pub bits: u8,
    pub expect: Expect,
    /// What the other bits of the tag must be.
    pub family: Tag,
    /// The value is wanted as an atom, and not just for its tag and fields, so even an unshared
    /// thunk is updated. Where nothing is updated, a constructor that has just been returned has
    /// no node, and the value register holds its bare tag. Without `keep`, a node reached
    /// through an unshared pointer is freed as it is read.
    pub keep: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, FromRepr, VariantArray)]
#[repr(u8)]
pub enum Expect {
    /// Any value. `bits` is 0.
    #[default]
    Any,
    /// A member of the family; anything else is a type error.
    Family,
    /// A member of the family; any other constructor or function is a failed match.
    Open,
}
