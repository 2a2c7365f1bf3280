//! Equations, signatures and fixity declarations, and the names in them.

use super::ast::{Binding, Bindings, Body, Clause, Name, Pattern, Statement};
use super::fixity::{Associativity, Fixity};
use super::parser::{Parsed, Parser};
use super::token::{Kind, Word};
use crate::diagnostic::count;

impl Parser<'_> {
    /// A name, or an operator in parentheses.
    pub fn identifier(&mut self) -> Option<Name> {
        match (self.peek(), self.peek_past(1), self.peek_past(2)) {
            (&Kind::Variable(word) | &Kind::Constructor(word), ..) => Some(self.name(word)),
            (Kind::Reserved("("), &Kind::Operator(word), Kind::Reserved(")")) => {
                Some(self.enclosed_name(word))
            }
            _ => None,
        }
    }

    /// An operator, or a name in backquotes.
    pub fn operator(&mut self) -> Option<Name> {
        match (self.peek(), self.peek_past(1), self.peek_past(2)) {
            (&Kind::Operator(word), ..) => Some(self.name(word)),
            (
                Kind::Reserved("`"),
                &Kind::Variable(word) | &Kind::Constructor(word),
                Kind::Reserved("`"),
            ) => Some(self.enclosed_name(word)),
            _ => None,
        }
    }

    /// Takes three tokens, of which the second holds `word`.
    fn enclosed_name(&mut self, word: Word) -> Name {
        self.advance();
        let name = self.name(word);
        self.advance();
        name
    }

    pub fn any_name(&mut self) -> Parsed<Name> {
        self.identifier().map_or_else(|| self.expected("a name"), Ok)
    }

    /// A name that a definition or a pattern can give.
    pub fn binder(&mut self) -> Parsed<Name> {
        let name = self.attempt(|parser| parser.identifier().filter(can_bind));
        name.map_or_else(|| self.expected("a variable"), Ok)
    }

    /// The block after `let` or `where`.
    pub fn bindings(&mut self) -> Parsed<Bindings> {
        let mut bindings = Bindings::default();
        self.nested(|parser| parser.block(|parser| parser.declaration(&mut bindings)))?;
        Ok(bindings)
    }

    pub fn declaration(&mut self, bindings: &mut Bindings) -> Parsed<()> {
        let associativity = match self.peek() {
            Kind::Reserved("infixl") => Associativity::Left,
            Kind::Reserved("infixr") => Associativity::Right,
            Kind::Reserved("infix") => Associativity::None,
            _ => return self.signature_or_equation(bindings),
        };
        self.advance();
        let mut fixity = Fixity { associativity, ..Fixity::default() };
        if let Kind::Int(precedence) = *self.peek() {
            if precedence > 9 {
                return self.expected("a precedence from 0 to 9");
            }
            fixity.precedence = precedence as i8;
            self.advance();
        }
        let operator = |parser: &mut Self| {
            parser.operator().map_or_else(|| parser.expected("an operator"), Ok)
        };
        let operators = self.separated(",", operator)?;
        bindings.fixities.extend(operators.into_iter().map(|name| (name, fixity)));
        Ok(())
    }

    fn signature_or_equation(&mut self, bindings: &mut Bindings) -> Parsed<()> {
        let signed = |parser: &mut Self| {
            let names = parser.separated(",", Self::binder).ok()?;
            parser.eat("::").then_some(names)
        };
        let (name, patterns) = if let Some(mut names) = self.attempt(signed) {
            self.ty()?;
            if names.len() > 1 || !self.at("=") {
                return Ok(());
            }
            (names.remove(0), Vec::new())
        } else {
            match self.left_side()? {
                LeftSide::Function(name, patterns) => (name, patterns),
                LeftSide::Pattern(pattern) => {
                    bindings.list.push(Binding::Pattern(pattern, self.body("=")?));
                    return Ok(());
                }
            }
        };
        let clause = Clause { patterns, body: self.body("=")? };
        match bindings.list.last_mut() {
            Some(Binding::Function(last, clauses)) if last.text == name.text => {
                let (first, this) = (clauses[0].patterns.len(), clause.patterns.len());
                if first != this {
                    let this = count(this, "argument");
                    let message =
                        format!("this equation of `{name}` has {this}; the first has {first}");
                    return self.refuse(name.span, message);
                }
                if this > 0 {
                    clauses.push(clause);
                    return Ok(());
                }
            }
            _ => {}
        }
        bindings.list.push(Binding::Function(name, vec![clause]));
        Ok(())
    }

    fn left_side(&mut self) -> Parsed<LeftSide> {
        // As in `(f . g) x`.
        let parenthesised = |parser: &mut Self| {
            parser.eat("(").then_some(())?;
            let LeftSide::Function(name, patterns) = parser.bare_left_side().ok()? else {
                return None;
            };
            (!patterns.is_empty() && parser.eat(")")).then_some((name, patterns))
        };
        let Some((name, mut patterns)) = self.attempt(parenthesised) else {
            return self.bare_left_side();
        };
        patterns.extend(self.simple_patterns()?);
        Ok(LeftSide::Function(name, patterns))
    }

    /// `f x y`, `x + y` or a pattern.
    fn bare_left_side(&mut self) -> Parsed<LeftSide> {
        let prefix = |parser: &mut Self| {
            let name = parser.binder().ok()?;
            let infix = matches!(parser.peek(), Kind::Operator(_) | Kind::Reserved("`" | "@"));
            (!infix).then_some(name)
        };
        if let Some(name) = self.attempt(prefix) {
            return Ok(LeftSide::Function(name, self.simple_patterns()?));
        }
        let left = self.pattern()?;
        Ok(match self.attempt(|parser| parser.operator().filter(can_bind)) {
            Some(name) => LeftSide::Function(name, vec![left, self.pattern()?]),
            None => LeftSide::Pattern(left),
        })
    }

    /// The right side of an equation or an alternative, whose results follow `sign`.
    pub fn body(&mut self, sign: &str) -> Parsed<Body> {
        let mut results = Vec::new();
        while results.is_empty() || self.at("|") {
            let guards: Vec<Statement> =
                if self.eat("|") { self.separated(",", Self::statement)? } else { Vec::new() };
            self.expect(sign)?;
            let unguarded = guards.is_empty();
            results.push((guards, self.expression()?));
            if unguarded {
                break;
            }
        }
        let locals = if self.eat("where") { self.bindings()? } else { Bindings::default() };
        Ok(Body { results, locals })
    }
}

enum LeftSide {
    Function(Name, Vec<Pattern>),
    Pattern(Pattern),
}

fn can_bind(name: &Name) -> bool {
    name.qualifier.is_none() && !name.is_constructor()
}
