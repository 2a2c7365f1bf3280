//! What the source calls the things that a template handles. Only a viewer needs these.

use std::sync::Arc;

use super::{ALLOCS, Place, Source, Tag};

/// A variable or a piece of code. What the compiler made up has neither part.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Name {
    pub written: Option<Arc<str>>,
    /// The expression that it stands for.
    pub place: Option<Place>,
}

/// What begins at a template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Beginning {
    Function,
    Thunk,
    /// An entry of a function value, which has been given this many arguments already.
    Closure(usize),
}

/// What waits for a value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    pub subject: Name,
    pub place: Place,
    /// `None` stands for any other value.
    pub alternatives: Vec<Option<Tag>>,
    /// The variables in its frame.
    pub saved: Vec<(Source, Name)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Names {
    pub begins: Option<(Beginning, Name)>,
    /// The live variables, and where the template finds them.
    pub variables: Vec<(Source, Name)>,
    /// If it is in a table of alternatives.
    pub case: Option<Case>,
    pub nodes: [Name; ALLOCS],
    /// Which of its nodes are part of a cycle, and so may be filled in later.
    pub cyclic: [bool; ALLOCS],
    /// The last expression that it runs. A call's own place is that of the callee.
    pub last: Option<Place>,
}
