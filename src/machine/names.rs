//! What the source calls the things that a template handles. Only a viewer needs these.

use std::sync::Arc;

use super::{ALLOCS, Place, Source};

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

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Names {
    pub begins: Option<(Beginning, Name)>,
    /// The live variables, and where the template finds them.
    pub variables: Vec<(Source, Name)>,
    /// In a table of alternatives: the variables that its frame has saved.
    pub saved: Vec<(Source, Name)>,
    pub nodes: [Name; ALLOCS],
    /// The last expression that it runs. A call's own place is that of the callee.
    pub last: Option<Place>,
}
