//! Templates written out one by one, for states that the machine allows and the compiler seldom
//! or never reaches.

use redgen::machine::{
    ALUS, Alloc, Alu, Atom, Code, Config, Continuation, FIELDS, Header, Image, Mode, Note, Op,
    Source, Template, Transfer, VALUE,
};

/// Each operation that stands for its kind, with the modes that it may have.
const OPERATIONS: [(Op, &[Mode]); 5] = [
    (Op::Add, &[Mode::Strict, Mode::Lazy, Mode::Speculate]),
    (Op::Lt, &[Mode::Strict, Mode::Test, Mode::Lazy, Mode::Speculate]),
    (Op::Is, &[Mode::Test]),
    (Op::Evaluated, &[Mode::Test]),
    (Op::Quot, &[Mode::Strict]),
];

// Where `operands` leaves an atom of each kind.
const THUNK: Source = Source::Register(0);
const DATA: Source = Source::Register(1);
const LARGEST: Source = Source::Register(2);
const CON: Source = Source::Register(3);
const POISON: Source = Source::Register(4);

const PAIRS: [(Source, Source); 8] = [
    (Source::Zero, LARGEST),
    (LARGEST, LARGEST),
    (CON, CON),
    (DATA, CON),
    (CON, Source::Zero),
    (THUNK, Source::Zero),
    (POISON, Source::Zero),
    (Source::Zero, POISON),
];

/// The images, each with its name.
pub fn assembled(config: &Config) -> Vec<(String, Image)> {
    let mut programs = vec![("a stale argument".to_string(), stale_argument(config))];
    let operations =
        OPERATIONS.iter().flat_map(|&(op, modes)| modes.iter().map(move |&mode| (op, mode)));
    for (op, mode) in operations {
        let units = if op.is_slow() { 1 } else { ALUS };
        let exits: &[_] = match mode {
            Mode::Strict | Mode::Test => &[None, Some(4)],
            Mode::Lazy | Mode::Speculate => &[None],
        };
        for (left, right) in PAIRS {
            let alu = Alu { op, mode, left, right };
            for (unit, &exit) in (0..units).flat_map(|n| exits.iter().map(move |it| (n, it))) {
                let mut templates = vec![operands(config, 2), operation(alu, unit, exit)];
                templates.resize(5, Template::default());
                programs
                    .push((format!("{alu:?} in unit {unit} with the exit {exit:?}"), templates));
            }
        }
    }
    let image = |templates: Vec<_>| {
        Image::new(*config, templates.into_iter().map(|it| (it, Note::default())))
    };
    programs.into_iter().map(|(name, templates)| (name, image(templates))).collect()
}

fn padded<T: Copy + Default, const N: usize>(items: &[T]) -> [T; N] {
    std::array::from_fn(|n| items.get(n).copied().unwrap_or_default())
}

fn node(header: Header) -> Option<Alloc> {
    Some(Alloc { header, fields: [Source::Zero; FIELDS] })
}

/// The first template. It makes a thunk with this code, and goes on to the second.
fn operands(config: &Config, thunk: Code) -> Template {
    use Source::{Literal, New};
    let (left, right) = (Literal(0), Literal(0));
    Template {
        literals: padded(&[Atom::int(i64::MAX >> (64 - config.int_width)), Atom::con(1)]),
        share: 1 << New(0).index() | 1 << New(1).index(),
        alus: padded(&[Some(Alu { op: Op::Add, mode: Mode::Lazy, left, right })]),
        allocs: [node(Header::Thunk(thunk)), node(Header::Data(2))],
        registers: padded(&[New(0), New(1), Literal(0), Literal(1), Source::Alu(0)]),
        transfer: Transfer::Jump(1),
        ..Template::default()
    }
}

/// Goes to template 2, or to 3 if it is a test that fails.
fn operation(alu: Alu, unit: usize, unready: Option<Code>) -> Template {
    let mut template =
        Template { transfer: Transfer::Jump(2), otherwise: 3, unready, ..Template::default() };
    template.alus[unit] = Some(alu);
    if alu.mode != Mode::Test {
        template.registers[0] = Source::Alu(unit as u8);
    }
    if alu.mode == Mode::Speculate {
        template.allocs[unit] = node(Header::Thunk(2));
    }
    template
}

/// After a failed test, evaluates a stale pointer that is in hand as an argument. The value
/// register points to shared data, which must not be mended as if the pointer had come from it.
fn stale_argument(config: &Config) -> Vec<Template> {
    let with_value = |value: Source, transfer: Transfer| {
        let mut template =
            Template { registers: padded(&[THUNK, DATA]), transfer, ..Template::default() };
        template.registers[VALUE] = value;
        template
    };
    let eval = |table| Transfer::Eval(Continuation { table, keep: true, ..Default::default() });
    let fails = Alu { op: Op::Ne, mode: Mode::Test, left: Source::Zero, right: Source::Zero };
    vec![
        operands(config, 2),
        with_value(THUNK, eval(3)),
        Template { transfer: Transfer::Enter, ..Template::default() },
        Template { fields: padded(&[THUNK]), ..with_value(DATA, Transfer::Jump(4)) },
        Template { alus: padded(&[Some(fails)]), otherwise: 5, ..Template::default() },
        with_value(Source::Field(0), eval(6)),
        Template::default(),
    ]
}
