//! Templates as text for people. `docs/codegen.md` explains the notation.

use std::fmt::Write;

use super::{
    Alu, Atom, Code, Continuation, Expect, Header, Image, Kind, Mode, Op, SAVED, Source, Tag,
    Template, Transfer, VALUE,
};

impl Image {
    /// Every template, under its address and label.
    pub fn listing(&self) -> String {
        let mut text = String::new();
        for (code, (template, note)) in self.templates().iter().zip(self.notes()).enumerate() {
            // A gap in a table has no label.
            if !note.label.is_empty() {
                _ = writeln!(text, "{code:>4}  {}", note.label);
                self.lines(template).iter().for_each(|line| _ = writeln!(text, "        {line}"));
            }
        }
        text
    }

    /// What one of this image's templates does, a line for each part.
    pub fn lines(&self, template: &Template) -> Vec<String> {
        let lister = Lister { image: self, template };
        let alus = template.alus.iter().enumerate();
        let mut lines: Vec<_> = alus.filter_map(|(n, alu)| Some(lister.alu(n, (*alu)?))).collect();
        lines.extend(lister.exits());
        for (n, alloc) in template.allocs.iter().enumerate() {
            lines
                .extend(alloc.map(|it| format!("new{n} = {}", lister.node(it.header, &it.fields))));
        }
        lines.push(lister.transfer());
        lines
    }
}

struct Lister<'a> {
    image: &'a Image,
    template: &'a Template,
}

impl Lister<'_> {
    fn code(&self, code: Code) -> String {
        let note = self.image.notes().get(code as usize);
        format!("{}@{code}", note.map_or("", |note| &note.label))
    }

    fn tag(&self, tag: Tag) -> String {
        match (
            tag.checked_sub(self.image.config().function_tag()),
            self.image.constructors().get(&tag),
        ) {
            (Some(entries), _) => self.code(entries),
            (None, Some(name)) => name.clone(),
            (None, None) => format!("tag{tag}"),
        }
    }

    fn literal(&self, atom: Atom) -> String {
        match (atom.kind, char::from_u32(atom.hint())) {
            (Kind::Con, _) => self.tag(atom.hint()),
            (Kind::Char, Some(char)) => format!("{char:?}"),
            _ => atom.value.to_string(),
        }
    }

    fn operand(&self, source: Source) -> String {
        match source {
            Source::Zero => "0".into(),
            Source::Register(n) => format!("r{n}"),
            Source::Field(n) => format!("f{n}"),
            Source::Literal(n) => self.literal(self.template.literals[n as usize]),
            Source::New(n) => format!("new{n}"),
            Source::Alu(n) => format!("alu{n}"),
        }
    }

    /// A source that is copied somewhere.
    fn atom(&self, source: Source) -> String {
        let shared = self.template.share >> source.index() & 1 != 0;
        self.operand(source) + if shared { "*" } else { "" }
    }

    /// `head` and some atoms, without the zeros at their end.
    fn applied(&self, head: String, sources: &[Source]) -> String {
        let used = sources.iter().rposition(|&source| source != Source::Zero).map_or(0, |n| n + 1);
        sources[..used].iter().fold(head, |text, &source| text + " " + &self.atom(source))
    }

    fn node(&self, header: Header, fields: &[Source]) -> String {
        let head = match header {
            Header::Data(tag) => self.tag(tag),
            Header::Thunk(code) => self.code(code),
            Header::Select(field, code) => format!("select{field} {}", self.code(code)),
            Header::Hole(_) => "box".into(),
            Header::Value => "value".into(),
        };
        self.applied(head, fields)
    }

    fn alu(&self, n: usize, alu: Alu) -> String {
        let [left, right] = [alu.left, alu.right].map(|source| self.operand(source));
        let name = format!("{:?}", alu.op).to_lowercase();
        let infix = |symbol| format!("{left} {symbol} {right}");
        let operation = match alu.op {
            Op::Add => infix("+"),
            Op::Sub => infix("-"),
            Op::Mul => infix("*"),
            Op::Eq => infix("=="),
            Op::Ne => infix("/="),
            Op::Lt => infix("<"),
            Op::Ge => infix(">="),
            Op::Is => infix("is"),
            Op::IsNot => infix("is not"),
            Op::Evaluated | Op::Chr | Op::Tag | Op::Load => format!("{name} {left}"),
            _ => format!("{name} {left} {right}"),
        };
        match alu.mode {
            Mode::Test => format!("test {operation}"),
            Mode::Strict => format!("alu{n} = {operation}"),
            Mode::Lazy => format!("alu{n} = lazy {operation}"),
            Mode::Speculate => format!("alu{n} = lazy {operation}, or new{n}"),
        }
    }

    fn exits(&self) -> Option<String> {
        let otherwise = Some(self.template.otherwise)
            .filter(|&code| code != 0 && Some(code) != self.template.unready);
        let exits = [("else", otherwise), ("unready", self.template.unready)];
        let text = exits.iter().filter_map(|(name, code)| Some(format!("{name} @{}", (*code)?)));
        Some(text.collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())
    }

    /// The first `count` registers, without those that are cleared.
    fn registers(&self, count: usize) -> String {
        let set = self.template.registers[..count].iter().enumerate();
        let set = set.filter(|(_, source)| **source != Source::Zero);
        let set: Vec<_> = set.map(|(n, &source)| format!("r{n}={}", self.atom(source))).collect();
        if set.is_empty() { String::new() } else { format!(" [{}]", set.join(" ")) }
    }

    fn continuation(&self, then: Continuation) -> String {
        let keep = if then.keep { ", keep" } else { "" };
        match then.expect {
            _ if then.family >= self.image.config().function_tag() => {
                format!("apply{}", then.table + 1)
            }
            Expect::Any => format!("then @{}{keep}", then.table),
            Expect::Family | Expect::Open => format!("case @{}{keep}", then.table),
        }
    }

    fn transfer(&self) -> String {
        let Template { registers, fields, .. } = self.template;
        let value = self.atom(registers[VALUE]);
        let go = |to| self.applied(self.code(to), fields) + &self.registers(registers.len());
        match self.template.transfer {
            Transfer::Jump(to) => format!("jump {}", go(to)),
            Transfer::Call { to, then, saved, .. } => {
                format!("call {}, save {saved}, {}", go(to), self.continuation(then))
            }
            Transfer::Eval(then) => {
                format!("eval {value}{}, {}", self.registers(SAVED), self.continuation(then))
            }
            Transfer::Enter => format!("enter {value}"),
            Transfer::Return(tag) => format!("return {}", self.node(Header::Data(tag), fields)),
            Transfer::Fill { to, header } => {
                let (node, registers) = (self.node(header, fields), self.registers(SAVED));
                format!("fill {value} = {node}{registers}, then @{to}")
            }
            Transfer::Fail(kind) => format!("fail: {kind}"),
            Transfer::Halt => "halt".into(),
        }
    }
}
