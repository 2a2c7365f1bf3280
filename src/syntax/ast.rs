//! The syntax tree.

use std::fmt;

use super::fixity::Fixity;
use crate::source::Span;

/// An identifier or an operator.
#[derive(Clone, Debug)]
pub struct Name {
    pub qualifier: Option<Box<str>>,
    pub text: Box<str>,
    pub span: Span,
}

impl Name {
    pub fn is_constructor(&self) -> bool {
        is_constructor(&self.text)
    }
}

pub fn is_constructor(name: &str) -> bool {
    name.starts_with(|first: char| first == ':' || first.is_uppercase())
}

pub fn is_operator(name: &str) -> bool {
    name.starts_with(super::lexer::is_symbol)
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.qualifier.iter().try_for_each(|qualifier| write!(f, "{qualifier}."))?;
        f.write_str(&self.text)
    }
}

#[derive(Debug, Default)]
pub struct Module {
    pub name: Option<Name>,
    pub exports: Option<Vec<Item>>,
    pub imports: Vec<Import>,
    pub types: Vec<Data>,
    pub bindings: Bindings,
}

#[derive(Debug)]
pub struct Import {
    pub module: Name,
    pub qualified: bool,
    pub alias: Option<Name>,
    pub hiding: bool,
    pub items: Option<Vec<Item>>,
}

/// An entry in a list of imports or exports.
#[derive(Debug)]
pub enum Item {
    Value(Name),
    /// A type with some of its constructors and fields, or with all of them.
    Type(Name, Option<Vec<Name>>),
    Module(Name),
}

#[derive(Debug)]
pub struct Data {
    pub name: Name,
    pub newtype: bool,
    pub constructors: Vec<Constructor>,
    pub deriving: Vec<Name>,
}

#[derive(Debug)]
pub struct Constructor {
    pub name: Name,
    pub infix: bool,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub label: Option<Name>,
    pub strict: bool,
    pub ty: Type,
}

/// The little that an untyped language needs to know of a type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Function,
    /// This type constructor, perhaps applied.
    Named(Box<str>),
    Other,
}

/// Definitions that can all see each other.
#[derive(Debug, Default)]
pub struct Bindings {
    pub list: Vec<Binding>,
    pub fixities: Vec<(Name, Fixity)>,
}

#[derive(Debug)]
pub enum Binding {
    /// At least one clause, all with the same number of patterns, which may be none.
    Function(Name, Vec<Clause>),
    Pattern(Pattern, Body),
}

#[derive(Debug)]
pub struct Clause {
    pub patterns: Vec<Pattern>,
    pub body: Body,
}

/// Results, each behind its guards if it has any, and the `where` that they share.
#[derive(Debug)]
pub struct Body {
    pub results: Vec<(Vec<Statement>, Expr)>,
    pub locals: Bindings,
}

/// A line of a `do`, a qualifier of a comprehension, or a guard.
#[derive(Debug)]
pub enum Statement {
    Bind(Pattern, Expr),
    Let(Bindings, Span),
    Expr(Expr),
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind {
    Name(Name),
    Int(i128),
    Char(u32),
    Text(Vec<u32>),
    Apply(Box<Expr>, Vec<Expr>),
    Infix(Box<Chain<Expr>>),
    LeftSection(Box<Expr>, Name),
    RightSection(Name, Box<Expr>),
    Lambda(Vec<Clause>),
    Typed(Box<Expr>, Type),
    Let(Bindings, Box<Expr>),
    If(Box<[Expr; 3]>),
    Case(Box<Expr>, Vec<Clause>),
    /// The `>>=` to use, the statements, and the last action.
    Do(Name, Vec<Statement>, Box<Expr>),
    /// Of no parts, or of two or more.
    Tuple(Vec<Expr>),
    TupleConstructor(usize),
    List(Vec<Expr>),
    Range {
        from: Box<Expr>,
        then: Option<Box<Expr>>,
        to: Option<Box<Expr>>,
    },
    Comprehension(Box<Expr>, Vec<Statement>),
    Construct(Name, Vec<(Name, Expr)>),
    Update(Box<Expr>, Vec<(Name, Expr)>),
}

#[derive(Debug)]
pub struct Pattern {
    pub kind: PatternKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum PatternKind {
    Wildcard,
    Variable(Name),
    Int(i128),
    Char(u32),
    Text(Vec<u32>),
    Constructor(Name, Vec<Pattern>),
    Infix(Box<Chain<Pattern>>),
    Record(Name, Vec<(Name, Pattern)>),
    Tuple(Vec<Pattern>),
    List(Vec<Pattern>),
    As(Name, Box<Pattern>),
    Bang(Box<Pattern>),
    Lazy(Box<Pattern>),
}

/// Operands and the operators between them, not yet grouped.
#[derive(Debug)]
pub struct Chain<T> {
    pub first: Operand<T>,
    pub rest: Vec<(Name, Operand<T>)>,
    pub parenthesised: bool,
}

#[derive(Debug)]
pub struct Operand<T> {
    pub minus: Option<Span>,
    pub value: T,
}

impl Data {
    pub fn is_enumeration(&self) -> bool {
        self.constructors.iter().all(|constructor| constructor.fields.is_empty())
    }

    pub fn derives(&self, class: &str) -> bool {
        self.deriving.iter().any(|name| &*name.text == class)
    }
}

impl Binding {
    /// The names that this defines.
    pub fn names(&self) -> Vec<&Name> {
        match self {
            Binding::Function(name, _) => vec![name],
            Binding::Pattern(pattern, _) => pattern.variables(),
        }
    }
}

impl Body {
    pub fn plain(result: Expr) -> Body {
        Body { results: vec![(Vec::new(), result)], locals: Bindings::default() }
    }

    pub fn span(&self) -> Span {
        self.results[0].1.span
    }
}

impl Pattern {
    /// The variables that this binds, from left to right.
    pub fn variables(&self) -> Vec<&Name> {
        let mut found = Vec::new();
        let mut pending = vec![self];
        while let Some(pattern) = pending.pop() {
            use PatternKind::*;
            match &pattern.kind {
                Wildcard | Int(_) | Char(_) | Text(_) => {}
                Variable(name) => found.push(name),
                As(name, inner) => {
                    found.push(name);
                    pending.push(inner);
                }
                Bang(inner) | Lazy(inner) => pending.push(inner),
                Constructor(_, parts) | Tuple(parts) | List(parts) => {
                    pending.extend(parts.iter().rev())
                }
                Record(_, fields) => pending.extend(fields.iter().rev().map(|(_, part)| part)),
                Infix(chain) => {
                    pending.extend(chain.rest.iter().rev().map(|(_, operand)| &operand.value));
                    pending.push(&chain.first.value);
                }
            }
        }
        found
    }
}
