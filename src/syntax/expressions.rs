//! Expressions.

use super::ast::{Body, Chain, Clause, Expr, ExprKind, Name, Operand, Statement};
use super::parser::{Parsed, Parser};
use super::token::{Kind, Word};
use crate::source::Span;

const TUPLE_SECTIONS: &str = "tuple sections are not supported";

impl Parser<'_> {
    pub fn expression(&mut self) -> Parsed<Expr> {
        let expr = self.nested(Self::chain)?;
        if !self.eat("::") {
            return Ok(expr);
        }
        let (start, ty) = (expr.span, self.ty()?);
        Ok(self.finish(start, ExprKind::Typed(Box::new(expr), ty)))
    }

    fn finish(&self, start: Span, kind: ExprKind) -> Expr {
        Expr { kind, span: self.since(start) }
    }

    /// Operands and operators, short of the operator that ends a section.
    fn chain(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let first = self.operand()?;
        let mut rest = Vec::new();
        while let Some(name) = self.attempt(|parser| parser.operator().filter(|_| !parser.at(")")))
        {
            rest.push((name, self.operand()?));
        }
        if rest.is_empty() && first.minus.is_none() {
            return Ok(first.value);
        }
        let chain = Chain { first, rest, parenthesised: false };
        Ok(self.finish(start, ExprKind::Infix(Box::new(chain))))
    }

    fn operand(&mut self) -> Parsed<Operand<Expr>> {
        let minus = self.at_word("-").then(|| self.advance());
        let start = self.span();
        let kind = match *self.peek() {
            Kind::Reserved("\\") => self.lambda()?,
            Kind::Reserved("let") => self.let_in()?,
            Kind::Reserved("if") => self.conditional()?,
            Kind::Reserved("case") => self.case()?,
            Kind::Reserved("do") => self.actions(None)?,
            Kind::QualifiedDo(module) => self.actions(Some(module))?,
            _ => return Ok(Operand { minus, value: self.application()? }),
        };
        Ok(Operand { minus, value: self.finish(start, kind) })
    }

    fn lambda(&mut self) -> Parsed<ExprKind> {
        self.advance();
        if self.eat("case") {
            return self.alternatives().map(ExprKind::Lambda);
        }
        let patterns = self.simple_patterns()?;
        if patterns.is_empty() {
            return self.expected("a pattern");
        }
        self.expect("->")?;
        Ok(ExprKind::Lambda(vec![Clause { patterns, body: Body::plain(self.expression()?) }]))
    }

    fn let_in(&mut self) -> Parsed<ExprKind> {
        self.advance();
        let bindings = self.bindings()?;
        self.expect_branch("in")?;
        Ok(ExprKind::Let(bindings, Box::new(self.expression()?)))
    }

    fn conditional(&mut self) -> Parsed<ExprKind> {
        self.advance();
        if self.at("|") {
            return self.refuse(self.span(), "multi-way `if` is not supported");
        }
        let condition = self.expression()?;
        self.expect_branch("then")?;
        let yes = self.expression()?;
        self.expect_branch("else")?;
        Ok(ExprKind::If(Box::new([condition, yes, self.expression()?])))
    }

    fn case(&mut self) -> Parsed<ExprKind> {
        self.advance();
        let scrutinee = self.expression()?;
        self.expect("of")?;
        Ok(ExprKind::Case(Box::new(scrutinee), self.alternatives()?))
    }

    fn alternatives(&mut self) -> Parsed<Vec<Clause>> {
        let clauses = self.block(|parser| {
            Ok(Clause { patterns: vec![parser.pattern()?], body: parser.body("->")? })
        })?;
        if clauses.is_empty() { self.expected("an alternative") } else { Ok(clauses) }
    }

    fn actions(&mut self, qualifier: Option<&str>) -> Parsed<ExprKind> {
        let bind = self.name(Word { qualifier, text: ">>=" });
        let mut statements = self.block(Self::statement)?;
        match statements.pop() {
            Some(Statement::Expr(last)) => Ok(ExprKind::Do(bind, statements, Box::new(last))),
            Some(Statement::Bind(_, Expr { span, .. }) | Statement::Let(_, span)) => {
                self.refuse(span, "the last statement of a `do` must be an expression")
            }
            None => self.expected("a statement"),
        }
    }

    pub fn statement(&mut self) -> Parsed<Statement> {
        let start = self.span();
        if self.eat("let") {
            let bindings = self.bindings()?;
            if !self.eat_branch("in") {
                return Ok(Statement::Let(bindings, start));
            }
            let body = Box::new(self.expression()?);
            return Ok(Statement::Expr(self.finish(start, ExprKind::Let(bindings, body))));
        }
        match self.attempt(|parser| parser.annotated_pattern().ok().filter(|_| parser.eat("<-"))) {
            Some(pattern) => Ok(Statement::Bind(pattern, self.expression()?)),
            None => self.expression().map(Statement::Expr),
        }
    }

    /// Whether the next token starts an argument, be it an expression or a pattern.
    pub fn at_atom(&self) -> bool {
        matches!(
            self.peek(),
            Kind::Variable(_)
                | Kind::Constructor(_)
                | Kind::Int(_)
                | Kind::Char(_)
                | Kind::Text(_)
                | Kind::Invalid(_)
                | Kind::Reserved("(" | "[")
        )
    }

    fn application(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let head = self.atom()?;
        let mut arguments = Vec::new();
        while self.at_atom() {
            arguments.push(self.atom()?);
        }
        if self.at("@") {
            return self.refuse(self.span(), "type applications are not supported");
        }
        if arguments.is_empty() {
            return Ok(head);
        }
        Ok(self.finish(start, ExprKind::Apply(Box::new(head), arguments)))
    }

    fn atom(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let kind = if let Some(name) = self.identifier() {
            ExprKind::Name(name)
        } else if self.eat("(") {
            self.parenthesised()?
        } else if self.eat("[") {
            self.bracketed()?
        } else {
            let literal = match self.peek() {
                Kind::Int(value) => ExprKind::Int(*value),
                Kind::Char(code) => ExprKind::Char(*code),
                Kind::Text(codes) => ExprKind::Text(codes.clone()),
                _ => return self.expected("an expression"),
            };
            self.advance();
            literal
        };
        self.with_fields(start, self.finish(start, kind))
    }

    /// `record`, and any braces after it that build or update it.
    fn with_fields(&mut self, start: Span, record: Expr) -> Parsed<Expr> {
        if !self.at("{") {
            return Ok(record);
        }
        let pun = |name: Name| Expr { span: name.span, kind: ExprKind::Name(name) };
        let fields = self.fields(Self::expression, pun)?;
        let kind = match record.kind {
            ExprKind::Name(name) if name.is_constructor() => ExprKind::Construct(name, fields),
            _ if fields.is_empty() => {
                return self.refuse(self.since(start), "this update is empty");
            }
            _ => ExprKind::Update(Box::new(record), fields),
        };
        self.nested(|parser| parser.with_fields(start, parser.finish(start, kind)))
    }

    /// What follows `(`.
    fn parenthesised(&mut self) -> Parsed<ExprKind> {
        let kind = if self.at(")") {
            ExprKind::Tuple(Vec::new())
        } else if self.at(",") {
            let size = self.tuple_size();
            if self.at_atom() {
                return self.refuse(self.span(), TUPLE_SECTIONS);
            }
            ExprKind::TupleConstructor(size)
        } else if let Some(name) = (!self.at_word("-")).then(|| self.operator()).flatten() {
            ExprKind::RightSection(name, Box::new(self.expression()?))
        } else {
            let mut parts = self.separated(",", Self::component)?;
            if parts.len() > 1 {
                ExprKind::Tuple(parts)
            } else if let Some(name) = self.operator() {
                ExprKind::LeftSection(Box::new(parts.remove(0)), name)
            } else {
                let mut inner = parts.remove(0).kind;
                if let ExprKind::Infix(chain) = &mut inner {
                    chain.parenthesised = true;
                }
                inner
            }
        };
        self.expect(")")?;
        Ok(kind)
    }

    /// Takes the commas of a constructor such as `(,,)`, and gives its number of fields.
    pub fn tuple_size(&mut self) -> usize {
        1 + std::iter::from_fn(|| self.eat(",").then_some(())).count()
    }

    fn component(&mut self) -> Parsed<Expr> {
        if self.at(",") || self.at(")") {
            return self.refuse(self.span(), TUPLE_SECTIONS);
        }
        self.expression()
    }

    /// What follows `[`.
    fn bracketed(&mut self) -> Parsed<ExprKind> {
        let mut items =
            if self.at("]") { Vec::new() } else { self.separated(",", Self::expression)? };
        let kind = if items.len() == 1 && self.eat("|") {
            ExprKind::Comprehension(
                Box::new(items.remove(0)),
                self.separated(",", Self::statement)?,
            )
        } else if matches!(items.len(), 1 | 2) && self.eat("..") {
            let to = (!self.at("]")).then(|| self.expression()).transpose()?.map(Box::new);
            let from = Box::new(items.remove(0));
            ExprKind::Range { from, then: items.pop().map(Box::new), to }
        } else {
            ExprKind::List(items)
        };
        self.expect("]")?;
        Ok(kind)
    }
}
