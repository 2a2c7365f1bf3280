//! Patterns.

use super::ast::{Chain, Name, Operand, Pattern, PatternKind};
use super::parser::{Parsed, Parser};
use super::token::Kind;

impl Parser<'_> {
    pub fn pattern(&mut self) -> Parsed<Pattern> {
        let start = self.span();
        let first = self.applied_pattern()?;
        let mut rest = Vec::new();
        while let Some(name) = self.attempt(|parser| parser.operator().filter(Name::is_constructor))
        {
            rest.push((name, Operand { minus: None, value: self.applied_pattern()? }));
        }
        if rest.is_empty() {
            return Ok(first);
        }
        let chain =
            Chain { first: Operand { minus: None, value: first }, rest, parenthesised: false };
        Ok(Pattern { kind: PatternKind::Infix(Box::new(chain)), span: self.since(start) })
    }

    fn applied_pattern(&mut self) -> Parsed<Pattern> {
        let start = self.span();
        let kind = if self.eat_word("-") {
            let Kind::Int(value) = *self.peek() else { return self.expected("a number") };
            self.advance();
            PatternKind::Int(-value)
        } else if let Some(name) = self.attempt(|parser| {
            parser.identifier().filter(|name| name.is_constructor() && !parser.at("{"))
        }) {
            PatternKind::Constructor(name, self.simple_patterns()?)
        } else if self.at("(") && *self.peek_past(1) == Kind::Reserved(",") {
            self.prefix_tuple()?
        } else {
            return self.simple_pattern();
        };
        Ok(Pattern { kind, span: self.since(start) })
    }

    /// `(,) a b`.
    fn prefix_tuple(&mut self) -> Parsed<PatternKind> {
        let (start, size) = (self.advance(), self.tuple_size());
        self.expect(")")?;
        let parts = self.simple_patterns()?;
        if parts.len() != size {
            let message = format!("this tuple has {size} fields, but is given {}", parts.len());
            return self.refuse(self.since(start), message);
        }
        Ok(PatternKind::Tuple(parts))
    }

    /// As many patterns as follow that need no parentheses as arguments.
    pub fn simple_patterns(&mut self) -> Parsed<Vec<Pattern>> {
        let mut patterns = Vec::new();
        while self.at_atom() || self.at("_") || self.at("!") || self.at("~") {
            patterns.push(self.simple_pattern()?);
        }
        Ok(patterns)
    }

    fn simple_pattern(&mut self) -> Parsed<Pattern> {
        let start = self.span();
        let kind = self.nested(Self::simple_pattern_kind)?;
        Ok(Pattern { kind, span: self.since(start) })
    }

    fn simple_pattern_kind(&mut self) -> Parsed<PatternKind> {
        if let Some(name) = self.identifier() {
            return self.named_pattern(name);
        }
        if self.eat("!") {
            return Ok(PatternKind::Bang(Box::new(self.simple_pattern()?)));
        }
        if self.eat("~") {
            return Ok(PatternKind::Lazy(Box::new(self.simple_pattern()?)));
        }
        if self.eat("[") {
            return self.commas_until("]", Self::pattern).map(PatternKind::List);
        }
        if self.eat("(") {
            let mut parts = self.commas_until(")", Self::enclosed_pattern)?;
            return Ok(if parts.len() == 1 {
                parts.remove(0).kind
            } else {
                PatternKind::Tuple(parts)
            });
        }
        let kind = match self.peek() {
            Kind::Reserved("_") => PatternKind::Wildcard,
            Kind::Int(value) => PatternKind::Int(*value),
            Kind::Char(code) => PatternKind::Char(*code),
            Kind::Text(codes) => PatternKind::Text(codes.clone()),
            _ => return self.expected("a pattern"),
        };
        self.advance();
        Ok(kind)
    }

    pub fn annotated_pattern(&mut self) -> Parsed<Pattern> {
        let pattern = self.pattern()?;
        if self.eat("::") {
            self.ty()?;
        }
        Ok(pattern)
    }

    fn enclosed_pattern(&mut self) -> Parsed<Pattern> {
        let pattern = self.annotated_pattern()?;
        if self.at("->") {
            return self.refuse(self.span(), "view patterns are not supported");
        } else if self.at_word("+") && matches!(self.peek_past(1), Kind::Int(_)) {
            return self.refuse(self.span(), "n+k patterns are not supported");
        }
        Ok(pattern)
    }

    fn named_pattern(&mut self, name: Name) -> Parsed<PatternKind> {
        if name.is_constructor() {
            if !self.at("{") {
                return Ok(PatternKind::Constructor(name, Vec::new()));
            }
            let pun = |name: Name| Pattern { span: name.span, kind: PatternKind::Variable(name) };
            return Ok(PatternKind::Record(name, self.fields(Self::pattern, pun)?));
        }
        if name.qualifier.is_some() {
            return self.refuse(name.span, "a pattern cannot bind a qualified name");
        }
        if self.eat("@") {
            return Ok(PatternKind::As(name, Box::new(self.simple_pattern()?)));
        }
        // `x@~p` and `x@!p`, whose two signs are read as one operator.
        for (signs, wrap) in [("@~", PatternKind::Lazy as fn(_) -> _), ("@!", PatternKind::Bang)] {
            if self.eat_word(signs) {
                let inner = self.simple_pattern()?;
                let pattern = Pattern { span: inner.span, kind: wrap(Box::new(inner)) };
                return Ok(PatternKind::As(name, Box::new(pattern)));
            }
        }
        Ok(PatternKind::Variable(name))
    }

    /// `{ a = value, b }`, where `b` stands for `b = b`.
    pub fn fields<T>(
        &mut self,
        value: impl Fn(&mut Self) -> Parsed<T>,
        pun: impl Fn(Name) -> T,
    ) -> Parsed<Vec<(Name, T)>> {
        self.expect("{")?;
        let field = |parser: &mut Self| {
            if parser.at("..") {
                return parser.refuse(parser.span(), "record wildcards are not supported");
            }
            let name = parser.any_name()?;
            let value = match parser.eat("=") {
                true => value(parser)?,
                false => pun(Name { qualifier: None, ..name.clone() }),
            };
            Ok((name, value))
        };
        self.without_layout(|parser| parser.commas_until("}", field))
    }
}
