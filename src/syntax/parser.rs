//! The parser's place in the tokens, and the layout rule.
//!
//! No braces or semicolons are inserted. A token that starts a line at or left of the current
//! block's column is seen as [`Kind::End`] by all but [`Parser::block`]. A block also closes at any
//! token that its item cannot take, which is the report's parse-error rule.

use super::ast::Name;
use super::token::{Kind, Token, Word};
use super::{MAX_NESTING, too_deep};
use crate::diagnostic::Problem;
use crate::source::Span;

pub(super) type Parsed<T> = Result<T, Box<Problem>>;

pub(super) struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
    state: State,
}

#[derive(Clone, Copy, Default)]
struct State {
    next: usize,
    /// The column of the innermost block, or 0 between braces.
    indent: u32,
    /// The first token of the latest item. It stands in the block's column, yet does not end it.
    item: usize,
    /// How many levels of nesting are open.
    depth: usize,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, tokens: Vec<Token<'a>>) -> Self {
        Parser { text, tokens, state: State::default() }
    }

    fn token(&self) -> &Token<'a> {
        &self.tokens[self.state.next]
    }

    fn is_offside(&self) -> bool {
        let token = self.token();
        token.starts_line && token.indent <= self.state.indent && self.state.next != self.state.item
    }

    pub fn peek(&self) -> &Kind<'a> {
        if self.is_offside() { &Kind::End } else { &self.token().kind }
    }

    /// The token `distance` after the next, whatever its column.
    pub fn peek_past(&self, distance: usize) -> &Kind<'a> {
        self.tokens.get(self.state.next + distance).map_or(&Kind::End, |token| &token.kind)
    }

    /// Where the next token is.
    pub fn span(&self) -> Span {
        self.token().span
    }

    /// From `start` to the last token taken.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.state.next.saturating_sub(1)].span)
    }

    pub fn advance(&mut self) -> Span {
        let span = self.span();
        self.state.next = (self.state.next + 1).min(self.tokens.len() - 1);
        span
    }

    pub fn at(&self, reserved: &str) -> bool {
        *self.peek() == Kind::Reserved(reserved)
    }

    pub fn eat(&mut self, reserved: &str) -> bool {
        self.at(reserved).then(|| self.advance()).is_some()
    }

    /// Whether the next token is a name or operator that is special only in some places.
    pub fn at_word(&self, text: &str) -> bool {
        let wanted = Word { qualifier: None, text };
        matches!(self.peek(), Kind::Variable(word) | Kind::Operator(word) if *word == wanted)
    }

    pub fn eat_word(&mut self, text: &str) -> bool {
        self.at_word(text).then(|| self.advance()).is_some()
    }

    pub fn expect(&mut self, reserved: &str) -> Parsed<()> {
        if self.eat(reserved) { Ok(()) } else { self.expected(&format!("`{reserved}`")) }
    }

    /// Takes `then`, `else` or `in`, which may stand where a statement of a `do` would.
    pub fn eat_branch(&mut self, keyword: &str) -> bool {
        if self.at(";") && *self.peek_past(1) == Kind::Reserved(keyword) {
            self.advance();
        }
        let token = self.token();
        let found = token.kind == Kind::Reserved(keyword)
            && (!token.starts_line || token.indent >= self.state.indent);
        found.then(|| self.advance()).is_some()
    }

    pub fn expect_branch(&mut self, keyword: &str) -> Parsed<()> {
        if self.eat_branch(keyword) { Ok(()) } else { self.expect(keyword) }
    }

    pub fn expected<T>(&self, wanted: &str) -> Parsed<T> {
        let Token { kind, span, .. } = self.token();
        let found = |what: &str| format!("expected {wanted}, found {what}");
        let last = self.tokens[self.state.next.saturating_sub(1)].span;
        let problem = match kind {
            Kind::Invalid(reason) => Problem::new(*span, *reason),
            Kind::End => Problem::new(last, found("the end of the file after this")),
            _ if self.is_offside() => Problem::new(last, format!("expected {wanted} after this"))
                .help(format!("if line {} continues it, indent that line further", span.line)),
            Kind::Text(_) => Problem::new(*span, found("a string")),
            _ => {
                let text = &self.text[span.start as usize..span.end as usize];
                let problem = Problem::new(*span, found(&format!("`{text:.40}`")));
                match text {
                    "=" | "->" | "<-" | "::" if self.continues_a_line() => problem.help(format!(
                        "line {} continues the one before; check its indentation",
                        span.line
                    )),
                    ":" if wanted == "`=`" => problem.help("put the pattern in parentheses"),
                    _ if matches!(kind, Kind::Operator(Word { qualifier: Some(_), text: "." })) => {
                        problem.help("in a range, put a space before `..`")
                    }
                    _ => problem,
                }
            }
        };
        Err(Box::new(problem))
    }

    /// Whether the next token's line was read as more of an earlier line's item.
    fn continues_a_line(&self) -> bool {
        let first = self.tokens[..=self.state.next].iter().rposition(|token| token.starts_line);
        self.state.indent > 0 && first.is_some_and(|first| first > self.state.item)
    }

    pub fn refuse<T>(&self, span: Span, message: impl Into<String>) -> Parsed<T> {
        Err(Box::new(Problem::new(span, message)))
    }

    /// Takes the next token, which holds `word`.
    pub fn name(&mut self, word: Word) -> Name {
        let qualifier = word.qualifier.map(Box::from);
        Name { qualifier, text: word.text.into(), span: self.advance() }
    }

    /// Runs `parse` and keeps what it took only if it gives something.
    pub fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let before = self.state;
        parse(self).or_else(|| {
            self.state = before;
            None
        })
    }

    /// Runs one level of the grammar's recursion.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.state.depth >= MAX_NESTING {
            return Err(Box::new(too_deep(self.span())));
        }
        self.state.depth += 1;
        let parsed = parse(self);
        self.state.depth -= 1;
        parsed
    }

    /// One or more items with `separator` between them.
    pub fn separated<T>(
        &mut self,
        separator: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of items with commas between them, and then `close`.
    pub fn commas_until<T>(
        &mut self,
        close: &str,
        item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let items = if self.at(close) { Vec::new() } else { self.separated(",", item)? };
        self.expect(close)?;
        Ok(items)
    }

    /// Runs `parse` after a `{`, where columns mean nothing.
    pub fn without_layout<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = std::mem::take(&mut self.state.indent);
        let parsed = parse(self);
        self.state.indent = outer;
        parsed
    }

    /// Items between braces and semicolons, or laid out in a column.
    pub fn block<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let braces = self.token().kind == Kind::Reserved("{");
        let outer = self.state.indent;
        let indent = if braces { 0 } else { self.token().indent };
        let mut items = Vec::new();
        if braces {
            self.advance();
        } else if indent <= outer {
            return Ok(items);
        }
        self.state.indent = indent;
        let mut separated = true;
        loop {
            let token = self.token();
            if token.starts_line && token.indent < indent {
                break;
            }
            separated |= token.starts_line && token.indent == indent;
            if token.kind == Kind::Reserved(";") {
                self.advance();
                separated = true;
            } else if separated && starts_item(&token.kind) {
                self.state.item = self.state.next;
                items.push(item(self)?);
                separated = false;
            } else {
                break;
            }
        }
        if braces && !self.eat("}") {
            return self.expected("`;` or `}`");
        }
        self.state.indent = outer;
        Ok(items)
    }

    /// The block that ends the file. After an error, it goes on at the next item.
    pub fn top_block(
        &mut self,
        problems: &mut Vec<Problem>,
        mut item: impl FnMut(&mut Self) -> Parsed<()>,
    ) {
        let outcome = self.block(|parser| {
            let start = parser.state;
            let ended = item(parser).and_then(|()| match parser.peek() {
                Kind::End | Kind::Reserved(";") => Ok(()),
                Kind::Reserved("}") if start.indent == 0 => Ok(()),
                _ if start.indent == 0 => parser.expected("`;` or `}`"),
                _ => parser.expected("the end of the definition"),
            });
            let Err(problem) = ended else { return Ok(()) };
            if !parser.skip_item(start) {
                return Err(problem);
            }
            problems.push(*problem);
            Ok(())
        });
        let outcome = outcome.and_then(|_| match self.token().kind {
            Kind::End => Ok(()),
            _ => self.expected("a definition in line with the first, or the end of the file"),
        });
        problems.extend(outcome.err().map(|problem| *problem));
    }

    /// Moves to the end of the top-level item that began at `start`, if another follows.
    fn skip_item(&mut self, start: State) -> bool {
        let column = self.tokens[start.next].indent;
        let braces = start.indent == 0;
        let follows = |&index: &usize| {
            let token = &self.tokens[index];
            token.starts_line
                && token.indent == column
                && starts_item(&token.kind)
                && (!braces || self.tokens[index - 1].kind == Kind::Reserved(";"))
        };
        let found = (start.next + 1..self.tokens.len()).find(follows);
        found.map(|next| self.state = State { next: next - usize::from(braces), ..start }).is_some()
    }
}

/// A token that can start no item closes the block.
fn starts_item(kind: &Kind) -> bool {
    match kind {
        Kind::End => false,
        Kind::Operator(word) => word.text == "-",
        Kind::Reserved(text) => !matches!(
            *text,
            ")" | "]" | "}" | "," | "`" | "|" | "where" | "in" | "of" | "then" | "else"
        ),
        _ => true,
    }
}
