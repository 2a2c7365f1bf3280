//! The bits of atoms, headers and templates. The Verilog's constants come from these layouts.

use std::array;

use super::bits::mask;
use super::config::{index_bits, sign_extend};
use super::{
    ALLOCS, ALUS, Alloc, Alu, Atom, Bits, Config, Continuation, Expect, FIELDS, FaultKind, Field,
    Header, Kind, LITERALS, Layout, Mode, Op, REGISTERS, SAVED, Source, Template, Transfer,
};

#[derive(Clone, Debug)]
pub struct Encoding {
    pub config: Config,
    pub template: Layout,
    pub continuation: Layout,
    literals: [Field; LITERALS],
    share: Field,
    alus: [AluFields; ALUS],
    allocs: [AllocFields; ALLOCS],
    registers: [Field; REGISTERS],
    fields: [Field; FIELDS],
    transfer: Field,
    /// A code address or a fault.
    to: Field,
    /// A continuation or, for a transfer without one, a header.
    then: Field,
    saved: Field,
    boxed: Field,
    otherwise: Field,
    unready: Field,
    /// The source that each number selects.
    sources: Vec<Option<Source>>,
    /// The [`Source::index`] behind each bit of `share`.
    shareable: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
struct AluFields {
    op: Field,
    mode: Field,
    left: Field,
    right: Field,
}

#[derive(Clone, Copy, Debug)]
struct AllocFields {
    used: Field,
    header: Field,
    fields: [Field; FIELDS],
}

impl Encoding {
    /// The kinds of header, by their numbers. `SELECT` is followed by one for each further field.
    pub const HEADERS: [&str; 5] = ["VALUE", "DATA", "HOLE", "THUNK", "SELECT"];
    /// The kinds of transfer, by their numbers.
    pub const TRANSFERS: [&str; 8] =
        ["HALT", "FAIL", "JUMP", "FILL", "CALL", "EVAL", "ENTER", "RETURN"];

    pub fn new(config: Config) -> Encoding {
        let mut t = Layout::default();
        let source = index_bits(Source::COUNT as u32);
        let code = config.code_bits();
        let continuation = continuation_layout(&config);
        let may_point = |source: &Source| !matches!(source, Source::Zero | Source::Literal(_));
        let shareable: Vec<_> = Source::all().filter(may_point).map(Source::index).collect();
        Encoding {
            config,
            // A literal is never a pointer, so two bits tell its kind.
            literals: array::from_fn(|n| {
                let bits = match n {
                    0 => config.int_width.max(config.tag_bits() + 1),
                    _ => config.tag_bits(),
                };
                t.field(format!("literal{n}"), 2 + bits)
            }),
            share: t.field("share", shareable.len() as u32),
            alus: array::from_fn(|n| AluFields {
                op: t.field(format!("alu{n}_op"), 5),
                mode: t.field(format!("alu{n}_mode"), 2),
                left: t.field(format!("alu{n}_left"), source),
                right: t.field(format!("alu{n}_right"), source),
            }),
            allocs: array::from_fn(|n| AllocFields {
                used: t.field(format!("alloc{n}_used"), 1),
                header: t.field(format!("alloc{n}_header"), 3 + config.tag_bits()),
                fields: t.array(&format!("alloc{n}_field"), source),
            }),
            registers: t.array("register", source),
            fields: t.array("field", source),
            transfer: t.field("transfer", 3),
            to: t.field("to", code),
            then: t.field("then", continuation.width),
            saved: t.field("saved", index_bits(SAVED as u32 + 1)),
            boxed: t.field("boxed", 1),
            otherwise: t.field("otherwise", code),
            unready: t.field("unready", code),
            template: t,
            continuation,
            sources: (0..1 << source).map(|n| Source::all().find(|&it| select(it) == n)).collect(),
            shareable,
        }
    }

    pub fn atom_bits(&self) -> u32 {
        3 + self.config.payload_bits()
    }

    pub fn header_bits(&self) -> u32 {
        3 + self.config.tag_bits()
    }

    pub fn node_bits(&self) -> u32 {
        self.header_bits() + FIELDS as u32 * self.atom_bits()
    }

    /// The kind, then an integer or an address above a hint.
    pub fn atom(&self, atom: Atom) -> u128 {
        let payload = match atom.kind {
            Kind::Int | Kind::Char => atom.value as u128 & mask(self.config.int_width),
            _ => (atom.address() as u128) << self.config.tag_bits() | atom.hint() as u128,
        };
        (atom.kind as u128) << self.config.payload_bits() | payload
    }

    pub fn header(&self, header: Header) -> u32 {
        let kind = match header {
            Header::Value => 0,
            Header::Data(_) => 1,
            Header::Hole(_) => 2,
            Header::Thunk(_) => 3,
            Header::Select(field, _) => 4 + field as u32,
        };
        kind << self.config.tag_bits() | header.hint()
    }

    fn decode_header(&self, bits: u32) -> Header {
        let hint = bits & mask(self.config.tag_bits()) as u32;
        match bits >> self.config.tag_bits() {
            0 => Header::Value,
            1 => Header::Data(hint),
            2 => Header::Hole(hint),
            3 => Header::Thunk(hint),
            select => Header::Select(select as u8 - 4, hint),
        }
    }

    fn continuation(&self, then: Continuation) -> u128 {
        let parts =
            [then.table, then.bits as u32, then.expect as u32, then.family, then.keep as u32];
        let fields = &self.continuation.fields;
        fields.iter().zip(parts).map(|((_, field), part)| (part as u128) << field.offset).sum()
    }

    fn decode_continuation(&self, bits: u128) -> Option<Continuation> {
        let fields = &self.continuation.fields;
        let [table, index, expect, family, keep] =
            array::from_fn(|n| (bits >> fields[n].1.offset & mask(fields[n].1.width)) as u32);
        let expect = Expect::from_repr(expect as u8)?;
        Some(Continuation { table, bits: index as u8, expect, family, keep: keep != 0 })
    }

    pub fn encode(&self, template: &Template) -> Bits {
        let mut word = Bits::zero(self.template.width);
        let put_sources = |word: &mut Bits, fields: &[Field], sources: &[Source]| {
            fields.iter().zip(sources).for_each(|(&at, source)| word.put(at, select(*source)));
        };
        for (&at, literal) in self.literals.iter().zip(template.literals) {
            word.put(at, (literal.value as u128) << 2 | literal.kind as u128);
        }
        // What a selector selects from is shared with the collector.
        let filled = match template.transfer {
            Transfer::Fill { header, .. } => Some(Alloc { header, fields: template.fields }),
            _ => None,
        };
        let nodes = template.allocs.into_iter().chain([filled]).flatten();
        let selectors = nodes.filter(|node| matches!(node.header, Header::Select(..)));
        let share = selectors.fold(template.share, |share, it| share | 1 << it.fields[0].index());
        let packed = self.shareable.iter().enumerate().map(|(bit, at)| (share >> at & 1) << bit);
        word.put(self.share, packed.sum::<u32>());
        // An idle ALU is all zero bits, which is a strict 0 + 0.
        for (at, alu) in self.alus.iter().zip(template.alus) {
            let Some(alu) = alu else { continue };
            word.put(at.op, alu.op as u8);
            word.put(at.mode, alu.mode as u8);
            put_sources(&mut word, &[at.left, at.right], &[alu.left, alu.right]);
        }
        for (at, alloc) in self.allocs.iter().zip(template.allocs) {
            let Some(alloc) = alloc else { continue };
            word.put(at.used, true);
            word.put(at.header, self.header(alloc.header));
            put_sources(&mut word, &at.fields, &alloc.fields);
        }
        put_sources(&mut word, &self.registers, &template.registers);
        put_sources(&mut word, &self.fields, &template.fields);
        let (transfer, to, then): (u8, _, _) = match template.transfer {
            Transfer::Halt => (0, 0, 0),
            Transfer::Fail(kind) => (1, kind as u32, 0),
            Transfer::Jump(to) => (2, to, 0),
            Transfer::Fill { to, header } => (3, to, self.header(header).into()),
            Transfer::Call { to, then, saved, boxed } => {
                word.put(self.saved, saved);
                word.put(self.boxed, boxed);
                (4, to, self.continuation(then))
            }
            Transfer::Eval(then) => {
                word.put(self.saved, SAVED as u8);
                (5, 0, self.continuation(then))
            }
            Transfer::Enter => (6, 0, 0),
            Transfer::Return(tag) => (7, 0, self.header(Header::Data(tag)).into()),
        };
        word.put(self.transfer, transfer);
        word.put(self.to, to);
        word.put(self.then, then);
        // The code memory fetches only this exit ahead, so it is the other one if that is all.
        let tests = template.alus.iter().flatten().any(|alu| alu.mode == Mode::Test);
        word.put(self.otherwise, template.unready.filter(|_| !tests).unwrap_or(template.otherwise));
        word.put(self.unready, template.unready.unwrap_or(0));
        word
    }

    /// The template that a word stands for, if any.
    pub fn decode(&self, word: &Bits) -> Option<Template> {
        let get = |field| word.get(field) as u32;
        let source = |field| self.sources[get(field) as usize];
        let share = get(self.share);
        let mut template = Template {
            share: self
                .shareable
                .iter()
                .enumerate()
                .map(|(bit, at)| (share >> bit & 1) << at)
                .sum(),
            registers: try_map(self.registers, source)?,
            fields: try_map(self.fields, source)?,
            otherwise: get(self.otherwise),
            unready: Some(get(self.unready)).filter(|&code| code != 0),
            ..Template::default()
        };
        template.literals = try_map(self.literals, |at| {
            let bits = (word.get(at) >> 2) as i64;
            let value = if at == self.literals[0] { sign_extend(bits, at.width - 2) } else { bits };
            Some(Atom { kind: Kind::from_repr(get(at) as u8 & 3)?, value })
        })?;
        template.alus = try_map(self.alus, |at| {
            let idle = [at.op, at.mode, at.left, at.right].map(get) == [0; 4];
            let alu = Alu {
                op: Op::from_repr(get(at.op) as u8)?,
                mode: Mode::from_repr(get(at.mode) as u8)?,
                left: source(at.left)?,
                right: source(at.right)?,
            };
            Some((!idle).then_some(alu))
        })?;
        template.allocs = try_map(self.allocs, |at| {
            let header = self.decode_header(get(at.header));
            let alloc = Alloc { header, fields: try_map(at.fields, source)? };
            Some((get(at.used) != 0).then_some(alloc))
        })?;
        let to = get(self.to);
        let then = || self.decode_continuation(word.get(self.then));
        let header = || self.decode_header(get(self.then) & mask(self.header_bits()) as u32);
        template.transfer = match get(self.transfer) {
            0 => Transfer::Halt,
            1 => Transfer::Fail(FaultKind::from_repr(to as u8)?),
            2 => Transfer::Jump(to),
            3 => Transfer::Fill { to, header: header() },
            4 => {
                let (saved, boxed) = (get(self.saved) as u8, get(self.boxed) != 0);
                Transfer::Call { to, then: then()?, saved, boxed }
            }
            5 => Transfer::Eval(then()?),
            6 => Transfer::Enter,
            _ => Transfer::Return(header().hint()),
        };
        Some(template)
    }
}

/// In the order of the fields of [`Continuation`].
fn continuation_layout(config: &Config) -> Layout {
    let mut layout = Layout::default();
    layout.field("table", config.code_bits());
    layout.field("bits", index_bits(config.code_bits() + 1));
    layout.field("expect", 2);
    layout.field("family", config.tag_bits());
    layout.field("keep", 1);
    layout
}

/// A source's place on the multiplexers: a four-way one for the fields, which come last from RAM,
/// and an eight-way one whose last input the two short literals share.
fn select(source: Source) -> u32 {
    match source {
        Source::Zero => 0,
        Source::Literal(2) => 31,
        Source::Field(n) => 4 + n as u32,
        Source::Register(n) => 8 + n as u32,
        Source::Literal(n) => 8 + REGISTERS as u32 + n as u32,
        late => late.index() as u32,
    }
}

fn try_map<A, B, const N: usize>(items: [A; N], f: impl Fn(A) -> Option<B>) -> Option<[B; N]> {
    let results = items.map(f);
    results.iter().all(Option::is_some).then(|| results.map(Option::unwrap))
}
