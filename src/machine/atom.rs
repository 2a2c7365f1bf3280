//! Atoms, the machine's words, and the heap nodes that are made of them.

use strum::{FromRepr, VariantArray};

use super::{Config, FIELDS, Fault, FaultKind};

/// The address of a template.
pub type Code = u32;
/// The address of a heap node.
pub type Address = u32;
/// Names a constructor or, with [`Config::function_tag`], a function.
pub type Tag = u32;

/// What an atom is. Bit 2 marks a pointer, and then bit 0 says that it may have copies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, FromRepr, VariantArray)]
#[repr(u8)]
pub enum Kind {
    #[default]
    Int,
    Char,
    /// A constructor without fields, or a function that has captured nothing.
    Con,
    /// A fault that happens only if this atom is demanded.
    Poison,
    /// Points to the fields of a constructor or function. The hint is its tag.
    Data,
    SharedData,
    /// Points to a thunk. The hint is its code, and is stale once the thunk has been entered.
    Thunk,
    SharedThunk,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Atom {
    pub kind: Kind,
    /// An integer, sign-extended; or a hint in the low half and an address in the high half.
    pub value: i64,
}

impl Atom {
    pub const ZERO: Atom = Atom::int(0);

    pub const fn int(value: i64) -> Atom {
        Atom { kind: Kind::Int, value }
    }

    pub const fn char(code: i64) -> Atom {
        Atom { kind: Kind::Char, value: code }
    }

    pub const fn con(tag: Tag) -> Atom {
        Atom { kind: Kind::Con, value: tag as i64 }
    }

    pub const fn pointer(kind: Kind, address: Address, hint: u32) -> Atom {
        Atom { kind, value: (address as i64) << 32 | hint as i64 }
    }

    /// Carries the fault's template as its hint, and its kind and unit in place of an address.
    pub fn poison(fault: Fault) -> Atom {
        Atom::pointer(Kind::Poison, (fault.unit as u32) << 3 | fault.kind as u32, fault.template)
    }

    /// The fault that poison stands for.
    pub fn fault(self) -> Option<Fault> {
        let kind = FaultKind::from_repr(self.address() as u8 & 7)?;
        let fault = Fault { kind, template: self.hint(), unit: (self.address() >> 3) as u8 };
        (self.kind == Kind::Poison).then_some(fault)
    }

    pub fn hint(self) -> u32 {
        self.value as u32
    }

    pub fn address(self) -> Address {
        (self.value >> 32) as u32
    }

    pub fn is_number(self) -> bool {
        matches!(self.kind, Kind::Int | Kind::Char)
    }

    pub fn is_pointer(self) -> bool {
        self.kind as u8 & 4 != 0
    }

    pub fn is_thunk(self) -> bool {
        matches!(self.kind, Kind::Thunk | Kind::SharedThunk)
    }

    /// Whether this is a constructor or a function, so that its hint is a tag.
    pub fn has_tag(self) -> bool {
        matches!(self.kind, Kind::Con | Kind::Data | Kind::SharedData)
    }

    pub fn is_shared(self) -> bool {
        matches!(self.kind, Kind::SharedData | Kind::SharedThunk)
    }

    /// This atom, marked as one of several copies.
    pub fn shared(self) -> Atom {
        let kind = Kind::from_repr(self.kind as u8 | self.is_pointer() as u8).unwrap_or(self.kind);
        Atom { kind, ..self }
    }

    /// Whether any of a template's literals can hold this atom, and not just the first.
    pub fn is_short(self, config: &Config) -> bool {
        self.value >> config.tag_bits() == 0
    }
}

/// What a heap node is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Header {
    /// The fields of a constructor, or what a function has captured.
    Data(Tag),
    /// An evaluated thunk that stands for the atom in its first field.
    #[default]
    Value,
    /// A thunk under evaluation. Its fields mean nothing.
    Hole(Code),
    /// Code, with its arguments in the fields.
    Thunk(Code),
    /// A thunk whose code does no more than take this field from the constructor that its first
    /// field stands for. Its second field is that constructor's tag, as a [`Kind::Con`].
    /// The collector may do the selection early, so the first field is always marked as shared.
    Select(u8, Code),
}

impl Header {
    /// The only pointer to a new node with this header.
    pub fn pointer(self, address: Address) -> Atom {
        match self {
            Header::Data(tag) => Atom::pointer(Kind::Data, address, tag),
            other => Atom::pointer(Kind::Thunk, address, other.hint()),
        }
    }

    pub fn hint(self) -> u32 {
        match self {
            Header::Value => 0,
            Header::Data(hint) | Header::Hole(hint) | Header::Thunk(hint) => hint,
            Header::Select(_, code) => code,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Node {
    pub header: Header,
    /// Unused fields are zero.
    pub fields: [Atom; FIELDS],
}

impl Node {
    pub fn value(atom: Atom) -> Node {
        let mut fields = [Atom::ZERO; FIELDS];
        fields[0] = atom;
        Node { header: Header::Value, fields }
    }

    pub fn hole(code: Code) -> Node {
        Node { header: Header::Hole(code), fields: [Atom::ZERO; FIELDS] }
    }
}
