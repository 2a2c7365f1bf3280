//! Core: the small untyped lazy language between the front end and the code generator.
//!
//! Every binder in a definition is a distinct [`Var`]. Arguments, constructor fields and `let`
//! bindings are lazy and shared. Only [`Kind::Case`], [`Kind::Prim`] and the head of an
//! application evaluate anything.

pub(crate) mod build;
mod constructors;
mod prim;
mod print;
mod verify;
mod visit;

pub use constructors::{Con, Constructor, Constructors, Family, FamilyId};
pub use prim::Prim;
pub(crate) use print::Printer;
pub use verify::Malformed;
pub use visit::deep;

/// A local variable: an index into [`Program::variables`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(pub u32);

/// A top-level definition: an index into [`Program::definitions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Global(pub u32);

/// Where an expression was written: an index into [`Program::places`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site(pub u32);

pub use crate::machine::Place;

/// A whole program, prelude included.
#[derive(Clone, Debug)]
pub struct Program {
    pub definitions: Vec<Definition>,
    /// Has no parameters. Evaluating it runs the program and prints its result.
    pub main: Global,
    /// `compare a b` gives -1, 0 or 1. A comparison calls it on evaluated operands that are not
    /// both integers, so it stays live, with its two parameters, as long as one might.
    pub compare: Global,
    pub constructors: Constructors,
    /// The source name of each variable.
    pub variables: Vec<std::sync::Arc<str>>,
    pub places: Vec<Place>,
    /// A `case`, `let` or `do` may lower to an expression that has the site of its first part.
    /// This gives the site of the whole from that of the part, for the viewer to highlight.
    pub wholes: rustc_hash::FxHashMap<Site, Site>,
}

/// A function or, without parameters, a constant that is evaluated at most once.
#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    pub name: String,
    pub params: Vec<Var>,
    pub body: Expr,
}

/// An expression. Passes carry its site along, so that faults name the function as written.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: Kind,
    pub site: Site,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Var(Var),
    Global(Global),
    /// Fits the integer width.
    Int(i64),
    /// An integer to every primitive but [`Prim::Tag`].
    Char(u32),
    /// Has all its fields.
    Con(Con, Vec<Expr>),
    /// Has all its operands, and evaluates them from left to right.
    Prim(Prim, Vec<Expr>),
    /// At least one argument.
    App(Box<Expr>, Vec<Expr>),
    /// At least one parameter.
    Lam(Vec<Var>, Box<Expr>),
    Let(Var, Box<Expr>, Box<Expr>),
    LetRec(Vec<(Var, Expr)>, Box<Expr>),
    Case(Box<Case>),
    Join(Box<Join>),
    /// Goes to an enclosing [`Join`], from a tail position of its scope. Arguments are lazy.
    Jump(Var, Vec<Expr>),
    Fail(Failure),
}

/// Evaluates the scrutinee, names its value, and picks an alternative. With none it is `seq`.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub scrutinee: Expr,
    pub binder: Var,
    /// Distinct constructors of one family.
    pub alts: Vec<Alt>,
    /// Taken by the rest of the family and, if that is open, by any other constructor. Absent
    /// only if `alts` lists the whole family. Where there are `alts`, any other value is a fault.
    pub default: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Alt {
    pub con: Con,
    pub fields: Vec<Var>,
    pub body: Expr,
}

/// `join label params = body in scope`: code shared by several branches. It is not recursive.
#[derive(Clone, Debug, PartialEq)]
pub struct Join {
    pub label: Var,
    pub params: Vec<Var>,
    pub body: Expr,
    pub scope: Expr,
}

/// The faults that a program raises by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Failure {
    Match,
    Type,
    /// `error`, once its message has been stored to the message port.
    Error,
}

impl Program {
    /// A new variable, shown as `name`.
    pub fn fresh(&mut self, name: impl Into<std::sync::Arc<str>>) -> Var {
        self.variables.push(name.into());
        Var(self.variables.len() as u32 - 1)
    }
}

impl std::ops::Index<Global> for Program {
    type Output = Definition;

    fn index(&self, global: Global) -> &Definition {
        &self.definitions[global.0 as usize]
    }
}

impl std::ops::IndexMut<Global> for Program {
    fn index_mut(&mut self, global: Global) -> &mut Definition {
        &mut self.definitions[global.0 as usize]
    }
}

impl Case {
    pub fn branches(&self) -> impl Iterator<Item = &Expr> {
        self.alts.iter().map(|alt| &alt.body).chain(&self.default)
    }

    pub fn branches_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        self.alts.iter_mut().map(|alt| &mut alt.body).chain(&mut self.default)
    }
}

impl Kind {
    pub fn at(self, site: Site) -> Expr {
        Expr { kind: self, site }
    }
}
