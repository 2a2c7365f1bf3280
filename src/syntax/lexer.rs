//! Text to tokens, after chapter 2 of the Haskell report.

use nom::branch::alt;
use nom::bytes::complete::{tag, tag_no_case, take_till, take_while, take_while1};
use nom::character::complete::{anychar, char, digit1, none_of, one_of, satisfy};
use nom::combinator::{map_opt, opt, peek, recognize, value, verify};
use nom::multi::{fold_many0, many0_count, many1_count};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use super::token::{Kind, Token, Word};
use crate::source::Span;

type Lexed<'a, T> = IResult<&'a str, T, ()>;

#[rustfmt::skip]
const KEYWORDS: [&str; 23] = [
    "_", "case", "class", "data", "default", "deriving", "do", "else", "foreign", "if", "import",
    "in", "infix", "infixl", "infixr", "instance", "let", "module", "newtype", "of", "then",
    "type", "where",
];
const RESERVED_OPERATORS: [&str; 9] = ["..", "::", "=", "\\", "|", "<-", "->", "@", "=>"];
/// The names of the characters from code 0 on.
#[rustfmt::skip]
const CONTROL_NAMES: [&str; 33] = [
    "NUL", "SOH", "STX", "ETX", "EOT", "ENQ", "ACK", "BEL", "BS", "HT", "LF", "VT", "FF", "CR",
    "SO", "SI", "DLE", "DC1", "DC2", "DC3", "DC4", "NAK", "SYN", "ETB", "CAN", "EM", "SUB", "ESC",
    "FS", "GS", "RS", "US", "SP",
];

/// The tokens of a file, the last of which is [`Kind::End`].
pub fn tokens(file: u32, text: &str) -> Vec<Token<'_>> {
    let mut cursor = Cursor { text, span: Span::start_of(file), indent: 1, starts_line: true };
    let mut tokens = Vec::new();
    let mut rest = text;
    if text.starts_with("#!") {
        rest = rest_of_line(text);
    }
    loop {
        rest = many0_count(blank).parse(rest).map_or(rest, |(rest, _)| rest);
        cursor.advance_to(rest);
        let Cursor { span, indent, starts_line, .. } = cursor;
        if rest.is_empty() {
            tokens.push(Token { kind: Kind::End, span, indent: 0, starts_line: true });
            return tokens;
        }
        let before = &text[..span.start as usize];
        let kind;
        (rest, kind) = token(rest, before).unwrap_or_else(|_| invalid(rest));
        cursor.advance_to(rest);
        cursor.starts_line = false;
        tokens.push(Token { kind, span: span.to(cursor.span), indent, starts_line });
    }
}

struct Cursor<'a> {
    text: &'a str,
    span: Span,
    indent: u32,
    starts_line: bool,
}

impl Cursor<'_> {
    fn advance_to(&mut self, rest: &str) {
        let offset = self.text.len() - rest.len();
        for passed in self.text[self.span.start as usize..offset].chars() {
            self.span.column += 1;
            match passed {
                '\n' => {
                    self.span.line += 1;
                    (self.span.column, self.indent, self.starts_line) = (1, 1, true);
                }
                // A form feed starts a line for the layout rule, though not in an editor.
                '\x0c' => (self.indent, self.starts_line) = (1, true),
                '\t' => self.indent = self.indent.next_multiple_of(8) + 1,
                _ => self.indent += 1,
            }
        }
        (self.span.start, self.span.end) = (offset as u32, offset as u32);
    }
}

fn rest_of_line(input: &str) -> &str {
    input.trim_start_matches(|c| c != '\n')
}

/// Says why no token starts here, and skips what cannot be trusted.
fn invalid(input: &str) -> (&str, Kind<'_>) {
    let reason = match input.chars().next() {
        Some('{') => return ("", Kind::Invalid("this comment is never closed")),
        Some('"') => "this string has an unknown escape, or is not closed on its line",
        Some('\'') => "a character literal holds one character; strings take double quotes",
        Some('‘' | '’' | '“' | '”') => "this is a typographic quote; use ' or \"",
        _ => "this character cannot appear outside a string or a comment",
    };
    (rest_of_line(input), Kind::Invalid(reason))
}

fn blank(input: &str) -> Lexed<'_, &str> {
    let dashes = verify(symbols, |run: &str| run.len() > 1 && run.bytes().all(|b| b == b'-'));
    let line_comment = preceded(dashes, take_till(|c| c == '\n'));
    alt((take_while1(char::is_whitespace), line_comment, recognize(block_comment))).parse(input)
}

/// Pragmas are comments too.
fn block_comment(input: &str) -> Lexed<'_, ()> {
    let (mut rest, _) = tag("{-")(input)?;
    let mut depth = 1;
    while depth > 0 {
        let step;
        (rest, step) =
            alt((value(1, tag("{-")), value(-1, tag("-}")), value(0, anychar))).parse(rest)?;
        depth += step;
    }
    Ok((rest, ()))
}

fn token<'a>(input: &'a str, before: &str) -> Lexed<'a, Kind<'a>> {
    let punctuation = verify(recognize(one_of("()[]{},;`")), |_: &str| !input.starts_with("{-"));
    let character = delimited(char('\''), alt((escape, plain("'\\\n"))), char('\''));
    alt((
        punctuation.map(Kind::Reserved),
        prefix(before).map(Kind::Reserved),
        word,
        number,
        character.map(Kind::Char),
        string.map(Kind::Text),
    ))
    .parse(input)
}

/// A `!` or `~` that stands apart from what is before it and touches what follows, as in GHC.
fn prefix<'a>(before: &str) -> impl Parser<&'a str, Output = &'a str, Error = ()> {
    let closing = |c| is_name_part(c) || ")]}\"".contains(c);
    let apart = !before.ends_with(closing) || before.ends_with("-}");
    let opening = peek(satisfy(|c| is_name_part(c) || "([\"".contains(c)));
    verify(terminated(recognize(one_of("!~")), opening), move |_: &str| apart)
}

fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '\''
}

pub(super) fn is_symbol(c: char) -> bool {
    // Beyond Latin-1: the blocks of arrows, mathematical operators, shapes and dingbats.
    "!#$%&*+./<=>?@\\^|-~:¬±·×÷".contains(c)
        || ('\u{2190}'..='\u{2bff}').contains(&c) && !c.is_alphanumeric()
}

fn symbols(input: &str) -> Lexed<'_, &str> {
    take_while1(is_symbol)(input)
}

fn identifier(input: &str) -> Lexed<'_, &str> {
    recognize((satisfy(|c| c.is_alphabetic() || c == '_'), take_while(is_name_part))).parse(input)
}

fn is_capitalised(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

/// A name or an operator, with the module that qualifies it.
fn word(input: &str) -> Lexed<'_, Kind<'_>> {
    let unqualified = || alt((identifier, symbols));
    let module = (verify(identifier, is_capitalised), char('.'), peek(unqualified()));
    let (rest, (path, text)) = (opt(recognize(many1_count(module))), unqualified()).parse(input)?;
    let word = Word { qualifier: path.map(|path| &path[..path.len() - 1]), text };
    let kind = match word.qualifier {
        None if KEYWORDS.contains(&text) || RESERVED_OPERATORS.contains(&text) => {
            Kind::Reserved(text)
        }
        Some(module) if text == "do" => Kind::QualifiedDo(module),
        _ if text.starts_with(is_symbol) => Kind::Operator(word),
        _ if is_capitalised(text) => Kind::Constructor(word),
        _ => Kind::Variable(word),
    };
    Ok((rest, kind))
}

/// Digits, which underscores may group. Gives nothing if they overflow.
fn digits<'a>(radix: u32) -> impl Parser<&'a str, Output = Option<i128>, Error = ()> {
    let group = move || take_while1(move |c: char| c.is_digit(radix));
    recognize((group(), many0_count((take_while1(|c| c == '_'), group()))))
        .map(move |text: &str| i128::from_str_radix(&text.replace('_', ""), radix).ok())
}

fn number(input: &str) -> Lexed<'_, Kind<'_>> {
    let exponent = recognize((one_of("eE"), opt(one_of("+-")), digit1));
    let float = (digits(10), alt((recognize((char('.'), digit1)), exponent)));
    let based = |prefix, radix| preceded(tag_no_case(prefix), digits(radix));
    let integer = alt((based("0x", 16), based("0o", 8), based("0b", 2), digits(10)));
    alt((
        value(Kind::Invalid("floating-point numbers are not supported"), float),
        integer
            .map(|n| n.map_or(Kind::Invalid("this number is too large for any core"), Kind::Int)),
    ))
    .parse(input)
}

fn plain<'a>(except: &'static str) -> impl Parser<&'a str, Output = u32, Error = ()> {
    none_of(except).map(u32::from)
}

fn escape(input: &str) -> Lexed<'_, u32> {
    const LETTERS: &str = "abfnrtv\\\"'";
    const CODES: &[u8] = b"\x07\x08\x0c\n\r\t\x0b\\\"'";
    let letter = map_opt(anychar, |c| Some(u32::from(CODES[LETTERS.find(c)?])));
    let control = preceded(char('^'), satisfy(|c| ('@'..='_').contains(&c))).map(|c| c as u32 - 64);
    let code = |radix| {
        map_opt(take_while1(move |c: char| c.is_digit(radix)), move |text| {
            u32::from_str_radix(text, radix).ok().filter(|&code| code <= char::MAX as u32)
        })
    };
    let numeric = alt((preceded(char('x'), code(16)), preceded(char('o'), code(8)), code(10)));
    preceded(char('\\'), alt((letter, control, numeric, control_name))).parse(input)
}

/// `SOH` is tried before `SO`, so the longer name wins.
fn control_name(input: &str) -> Lexed<'_, u32> {
    let mut names = CONTROL_NAMES.into_iter().zip(0..).chain([("DEL", 127)]);
    names
        .find_map(|(name, code)| Some((input.strip_prefix(name)?, code)))
        .ok_or(nom::Err::Error(()))
}

fn string(input: &str) -> Lexed<'_, Vec<u32>> {
    let gap = recognize(delimited(char('\\'), take_while1(char::is_whitespace), char('\\')));
    let nothing = value(None, alt((tag("\\&"), gap)));
    let part = alt((plain("\"\\\n").map(Some), nothing, escape.map(Some)));
    let parts = fold_many0(part, Vec::new, |mut codes, code| {
        codes.extend(code);
        codes
    });
    delimited(char('"'), parts, char('"')).parse(input)
}
