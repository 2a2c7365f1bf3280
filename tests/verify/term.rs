//! Programs as S-expressions, which `grammar.lisp` describes, and their source text.

use std::fs;

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Int(i64),
    Name(String),
    List(Vec<Term>),
}

const IMPORTS: &str = "\
import Control.Monad.ST
import Control.Monad.ST.Unsafe
import Data.Bits
import Data.Char
import Data.STRef
";

/// The types that every program may use. The oracle has their constructors in this order.
pub const DECLARATIONS: &str = "\
data Tree = Leaf | Node Tree Int Tree deriving (Eq, Ord, Show)
data Op = Nop | Push Int | Pair Int Int | Halt | Then Op Op deriving (Eq, Ord, Show)
data Wide = Thin | Five Int Int Int Int Int | Nine Int Bool Int [Int] Int Int Op Int Int
  deriving (Eq, Ord, Show)
";

/// The terms in a file of this folder.
pub fn read(file: &str) -> Vec<Term> {
    fn items<'a>(words: &mut impl Iterator<Item = &'a str>) -> Vec<Term> {
        let mut found = Vec::new();
        while let Some(word) = words.next().filter(|&word| word != ")") {
            found.push(match word {
                "(" => Term::List(items(words)),
                _ => word.parse().map_or_else(|_| Term::Name(word.into()), Term::Int),
            });
        }
        found
    }
    let text = fs::read_to_string(crate::in_repository("tests/verify").join(file)).unwrap();
    let code: Vec<_> = text.lines().filter(|line| !line.starts_with(';')).collect();
    let spaced = code.join(" ").replace('(', " ( ").replace(')', " ) ");
    items(&mut spaced.split_whitespace())
}

impl Term {
    pub fn items(&self) -> &[Term] {
        if let Term::List(items) = self { items } else { &[] }
    }

    pub fn name(&self) -> &str {
        if let Term::Name(name) = self { name } else { "" }
    }

    /// The name at the head of a list, or a name alone, and what follows it.
    pub fn form(&self) -> (&str, &[Term]) {
        self.items().split_first().map_or((self.name(), &[]), |(head, rest)| (head.name(), rest))
    }

    /// The value of a number, or the code of a character.
    pub fn literal(&self) -> Option<i64> {
        match (self, self.name().as_bytes()) {
            (Term::Int(n), _) => Some(*n),
            (_, &[b'\'', code, b'\'']) => Some(code.into()),
            _ => None,
        }
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.name() == name || self.items().iter().any(|item| item.mentions(name))
    }
}

pub struct Printer {
    /// GHC needs annotations to resolve its classes.
    pub typed: bool,
}

impl Printer {
    /// The outermost definitions become top-level ones.
    pub fn program(&self, mut term: &Term) -> String {
        let mut text = format!("{IMPORTS}{DECLARATIONS}");
        while let ("top", [bindings, rest]) = term.form() {
            text += &(self.bindings(bindings, "\n") + "\n");
            term = rest;
        }
        format!("{text}main = {}\n", self.expression(term))
    }

    fn all(&self, terms: &[Term], between: &str) -> String {
        join(terms, between, |term| self.expression(term))
    }

    /// Patterns and types are printed as expressions.
    pub fn expression(&self, term: &Term) -> String {
        let show = |term| self.expression(term);
        let items = match term {
            Term::Int(n) if *n < 0 => return format!("({n})"),
            Term::Int(n) => return n.to_string(),
            Term::Name(name) if is_operator(name) => return format!("({name})"),
            Term::Name(name) => return name.clone(),
            Term::List(items) => items,
        };
        let text = match term.form() {
            ("::", [value, _]) if !self.typed => return show(value),
            ("list" | "List", items) => return format!("[{}]", self.all(items, ", ")),
            ("range", [from, to]) => return format!("[{} .. {}]", show(from), show(to)),
            ("for", [item, clauses @ ..]) => {
                let clause = |clause: &Term| match clause.form() {
                    ("<-", [left, right]) => {
                        format!("{} <- {}", self.expression(left), self.expression(right))
                    }
                    _ => self.expression(clause),
                };
                return format!("[{} | {}]", show(item), join(clauses, ", ", clause));
            }
            ("lam", [params, body]) => {
                format!("\\ {} -> {}", self.all(params.items(), " "), show(body))
            }
            ("let" | "top", [bindings, body]) => {
                format!("let {{ {} }} in {}", self.bindings(bindings, "; "), show(body))
            }
            ("if", [test, yes, no]) => {
                format!("if {} then {} else {}", show(test), show(yes), show(no))
            }
            ("case", [scrutinee, alternatives @ ..]) => {
                let alternative =
                    |it: &Term| self.expression(&it.items()[0]) + &self.body(&it.items()[1], "->");
                format!(
                    "case {} of {{ {} }}",
                    show(scrutinee),
                    join(alternatives, "; ", alternative)
                )
            }
            (mark @ ("!" | "~"), [pattern]) => format!("{mark}{}", show(pattern)),
            ("@", [name, pattern]) => format!("{}@{}", show(name), show(pattern)),
            (name, [left, right]) if is_operator(name) => {
                format!("{} {name} {}", show(left), show(right))
            }
            _ => self.all(items, " "),
        };
        format!("({text})")
    }

    fn bindings(&self, bindings: &Term, between: &str) -> String {
        join(bindings.items(), between, |binding| {
            let (left, right) = (self.expression(&binding.items()[0]), &binding.items()[1]);
            let equation = |parts: &[Term]| {
                format!("{left} {}{}", self.all(parts[0].items(), " "), self.body(&parts[1], "="))
            };
            match right.form() {
                ("fun", equations) => join(equations, between, |it| equation(it.items())),
                ("lam", parts) => equation(parts),
                _ => left.clone() + &self.body(right, "="),
            }
        })
    }

    fn body(&self, body: &Term, sign: &str) -> String {
        match body.form() {
            ("guards", guards) => join(guards, "", |guard| {
                format!(" | {}", self.all(guard.items(), &format!(" {sign} ")))
            }),
            _ => format!(" {sign} {}", self.expression(body)),
        }
    }
}

fn is_operator(name: &str) -> bool {
    name.starts_with(|first: char| "+-*/=<>&|.:$!,".contains(first))
}

fn join(terms: &[Term], between: &str, show: impl Fn(&Term) -> String) -> String {
    terms.iter().map(show).collect::<Vec<_>>().join(between)
}
