//! Groups a chain of operators by their fixities, as section 10.6 of the Haskell report does.

use std::cmp::Ordering::{Equal, Greater, Less};
use std::iter::Peekable;

use super::ast::{Chain, Name, Operand};
use crate::diagnostic::Problem;
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Associativity {
    #[strum(to_string = "infixl")]
    Left,
    #[strum(to_string = "infixr")]
    Right,
    #[strum(to_string = "infix")]
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fixity {
    pub associativity: Associativity,
    pub precedence: i8,
}

impl Fixity {
    pub const CONS: Fixity = Fixity { associativity: Associativity::Right, precedence: 5 };
    const NEGATION: Fixity = Fixity { associativity: Associativity::Left, precedence: 6 };
    const LOOSEST: Fixity = Fixity { associativity: Associativity::None, precedence: -1 };
}

impl Default for Fixity {
    fn default() -> Self {
        Fixity { associativity: Associativity::Left, precedence: 9 }
    }
}

pub enum Tree<'a, T> {
    Leaf(&'a T),
    Negate(Span, Box<Tree<'a, T>>),
    Binary(Box<Tree<'a, T>>, &'a Name, Box<Tree<'a, T>>),
}

impl<T> Chain<T> {
    pub fn group(&self, fixity: impl Fn(&Name) -> Fixity) -> Result<Tree<'_, T>, Problem> {
        let links = self.rest.iter().map(|(name, operand)| (name, fixity(name), operand));
        operand(("", Fixity::LOOSEST), &self.first, &mut links.peekable())
    }

    /// Checks that all of this chain is one operand of a section's `operator`, on this `side` of
    /// it. Section 3.5 of the report allows `(+ a * b)`, but not `(* a + b)`.
    pub fn check_section<'a>(
        &'a self,
        operator: &'a Name,
        side: Associativity,
        fixity: impl Fn(&'a Name) -> Fixity,
    ) -> Result<(), Problem> {
        let outer = fixity(operator);
        let binds_first = |inner: Fixity| {
            inner.precedence > outer.precedence || inner == outer && inner.associativity == side
        };
        let negation = self.first.minus.map(|_| ("-", Fixity::NEGATION));
        let operators = self.rest.iter().map(|(name, _)| (&*name.text, fixity(name)));
        match negation.into_iter().chain(operators).find(|&(_, inner)| !binds_first(inner)) {
            Some((inner, _)) if !self.parenthesised => {
                let message = format!("this section of `{operator}` cannot take in the `{inner}`");
                Err(Problem::new(operator.span, message).help("put its operand in parentheses"))
            }
            _ => Ok(()),
        }
    }
}

/// The right operand of the operator `before`: `first`, and the links that bind more tightly.
fn operand<'a, T>(
    before: (&str, Fixity),
    first: &'a Operand<T>,
    links: &mut Peekable<impl Iterator<Item = (&'a Name, Fixity, &'a Operand<T>)>>,
) -> Result<Tree<'a, T>, Problem> {
    let leaf = Tree::Leaf(&first.value);
    let negation = ("-", Fixity::NEGATION);
    let left = match first.minus {
        None => leaf,
        Some(span) if before.1.precedence >= Fixity::NEGATION.precedence => {
            let message = format!("a negation cannot follow `{}`", before.0);
            return Err(Problem::new(span, message).help("put the negation in parentheses"));
        }
        Some(span) => Tree::Negate(span, Box::new(extend(negation, leaf, links)?)),
    };
    extend(before, left, links)
}

/// `left`, joined to the links that bind more tightly than the operator `before`.
fn extend<'a, T>(
    before: (&str, Fixity),
    mut left: Tree<'a, T>,
    links: &mut Peekable<impl Iterator<Item = (&'a Name, Fixity, &'a Operand<T>)>>,
) -> Result<Tree<'a, T>, Problem> {
    while let Some(&(name, fixity, next)) = links.peek() {
        let order = before.1.precedence.cmp(&fixity.precedence);
        match (order, before.1.associativity, fixity.associativity) {
            (Greater, ..) | (Equal, Associativity::Left, Associativity::Left) => break,
            (Less, ..) | (Equal, Associativity::Right, Associativity::Right) => {}
            (Equal, first, second) => {
                let (other, level) = (before.0, fixity.precedence);
                let message = format!(
                    "cannot mix `{other}` ({first} {level}) and `{name}` ({second} {level})"
                );
                return Err(Problem::new(name.span, message).help("add parentheses"));
            }
        }
        links.next();
        let right = operand((&name.text, fixity), next, links)?;
        left = Tree::Binary(Box::new(left), name, Box::new(right));
    }
    Ok(left)
}
