//! A plain lazy interpreter. It shares nothing with the compiler, not even a parser or a prelude.

use std::cmp::Ordering;
use std::rc::Rc;
use std::sync::LazyLock;

use crate::term::{Term, read};

static PRELUDE: LazyLock<Term> = LazyLock::new(|| Term::List(read("prelude.lisp")));

/// In the order in which they compare.
const CONSTRUCTORS: [&str; 17] = [
    "False", "True", "[]", ":", "Nothing", "Just", ",", "Leaf", "Node", "Nop", "Push", "Pair",
    "Halt", "Then", "Thin", "Five", "Nine",
];
const STEPS: u32 = 60_000;
/// What the console has to read.
pub const INPUT: &[u8] = b"\x00lazy\xff";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Fault,
    /// The program is discarded. With references it may even need its own value.
    TooLong,
}

type Answer<T> = Result<T, Stop>;
type Thunk = usize;
type Env<'t> = Option<Rc<Binding<'t>>>;

struct Binding<'t> {
    name: &'t str,
    thunk: Thunk,
    outer: Env<'t>,
}

#[derive(Clone)]
enum Value<'t> {
    Int(i64),
    /// A constructor or a primitive, with the arguments that it has been given.
    Named(&'t str, Vec<Thunk>),
    Closure(&'t Term, Env<'t>, Vec<Thunk>),
}

#[derive(Clone)]
enum Cell<'t> {
    Delayed(&'t Term, Env<'t>),
    /// A variable of a lazy pattern.
    Part(&'t str, &'t Term, Thunk),
    Entered,
    Known(Value<'t>),
}

#[derive(Default)]
struct Oracle<'t> {
    cells: Vec<Cell<'t>>,
    /// A reference is a number: its place here.
    references: Vec<Thunk>,
    output: String,
    reads: usize,
    steps: u32,
    width: u32,
    wraps: bool,
}

/// What a program prints, and how it ends.
pub fn interpret(program: &Term, width: u32, wraps: bool) -> (String, Answer<()>) {
    let mut oracle = Oracle { width, wraps, ..Oracle::default() };
    let prelude = oracle.define(&PRELUDE, None);
    let main = oracle.delay(program, &prelude);
    let end = stacker::grow(1 << 29, || oracle.show(main, false));
    let end = end.map(|shown| oracle.output += &(shown + "\n"));
    (oracle.output, end)
}

fn bind<'t>(env: &mut Env<'t>, name: &'t str, thunk: Thunk) {
    *env = Some(Rc::new(Binding { name, thunk, outer: env.take() }));
}

fn look_up(env: &Env, name: &str) -> Option<Thunk> {
    let mut bindings = std::iter::successors(env.as_deref(), |it| it.outer.as_deref());
    bindings.find(|it| it.name == name).map(|it| it.thunk)
}

fn variables(pattern: &Term) -> Vec<&str> {
    match pattern {
        Term::Name(name) if !CONSTRUCTORS.contains(&name.as_str()) => vec![name],
        _ => pattern.form().1.iter().flat_map(variables).collect(),
    }
}

fn truth<'t>(holds: bool) -> Value<'t> {
    Value::Named(CONSTRUCTORS[holds as usize], Vec::new())
}

impl<'t> Oracle<'t> {
    fn add(&mut self, cell: Cell<'t>) -> Thunk {
        self.cells.push(cell);
        self.cells.len() - 1
    }

    fn delay(&mut self, term: &'t Term, env: &Env<'t>) -> Thunk {
        self.add(Cell::Delayed(term, env.clone()))
    }

    fn step(&mut self) -> Answer<()> {
        self.steps += 1;
        if self.steps > STEPS { Err(Stop::TooLong) } else { Ok(()) }
    }

    fn force(&mut self, thunk: Thunk) -> Answer<Value<'t>> {
        self.step()?;
        let value = match std::mem::replace(&mut self.cells[thunk], Cell::Entered) {
            Cell::Known(value) => value,
            Cell::Entered if !self.references.is_empty() => return Err(Stop::TooLong),
            Cell::Entered => panic!("the grammar has made a black hole"),
            Cell::Delayed(term, env) => self.eval(term, &env)?,
            Cell::Part(name, pattern, whole) => {
                let mut env = None;
                if !self.matches(pattern, whole, &mut env)? {
                    return Err(Stop::Fault);
                }
                self.force(look_up(&env, name).unwrap())?
            }
        };
        self.cells[thunk] = Cell::Known(value.clone());
        Ok(value)
    }

    fn bind_lazily(&mut self, pattern: &'t Term, whole: Thunk, env: &mut Env<'t>) {
        for name in variables(pattern) {
            bind(env, name, self.add(Cell::Part(name, pattern, whole)));
        }
    }

    fn define(&mut self, bindings: &'t Term, mut env: Env<'t>) -> Env<'t> {
        let thunks: Vec<_> = bindings.items().iter().map(|_| self.add(Cell::Entered)).collect();
        for (binding, &thunk) in bindings.items().iter().zip(&thunks) {
            self.bind_lazily(&binding.items()[0], thunk, &mut env);
        }
        for (binding, &thunk) in bindings.items().iter().zip(&thunks) {
            self.cells[thunk] = Cell::Delayed(&binding.items()[1], env.clone());
        }
        env
    }

    fn eval(&mut self, term: &'t Term, env: &Env<'t>) -> Answer<Value<'t>> {
        let items = match (term, term.literal()) {
            (_, Some(n)) => return Ok(Value::Int(n)),
            (Term::Name(name), _) if name == "undefined" => return Err(Stop::Fault),
            (Term::Name(name), _) => {
                let unbound = Ok(Value::Named(name, Vec::new()));
                return look_up(env, name).map_or(unbound, |thunk| self.force(thunk));
            }
            _ => term.items(),
        };
        match term.form() {
            ("::", [value, _]) => self.eval(value, env),
            ("lam" | "fun", _) => Ok(Value::Closure(term, env.clone(), Vec::new())),
            ("let" | "top", [bindings, body]) => {
                let env = self.define(bindings, env.clone());
                self.eval(body, &env)
            }
            ("if", [test, yes, no]) => {
                let chosen = if self.holds(test, env)? { yes } else { no };
                self.eval(chosen, env)
            }
            ("case", [scrutinee, alternatives @ ..]) => {
                let thunk = self.delay(scrutinee, env);
                let rows = alternatives.iter().map(|it| (&it.items()[..1], &it.items()[1]));
                self.choose(rows.collect(), &[thunk], env)
            }
            ("list", items) => {
                Ok(items.iter().rev().fold(Value::Named("[]", Vec::new()), |rest, item| {
                    Value::Named(":", vec![self.delay(item, env), self.add(Cell::Known(rest))])
                }))
            }
            ("for", [_, generator, ..]) => {
                let source = self.delay(&generator.items()[2], env);
                let each = self.add(Cell::Known(Value::Closure(term, env.clone(), Vec::new())));
                let concat_map = self.force(look_up(env, "concatMap").unwrap())?;
                self.apply(concat_map, &[each, source])
            }
            _ => {
                let function = self.eval(&items[0], env)?;
                let arguments: Vec<_> = items[1..].iter().map(|it| self.delay(it, env)).collect();
                self.apply(function, &arguments)
            }
        }
    }

    /// What a comprehension makes of one element.
    fn element(
        &mut self,
        parts: &'t [Term],
        element: Thunk,
        mut env: Env<'t>,
    ) -> Answer<Value<'t>> {
        let mut wanted = self.matches(&parts[1].items()[1], element, &mut env)?;
        for guard in &parts[2..] {
            wanted = wanted && self.holds(guard, &env)?;
        }
        let nil = Value::Named("[]", Vec::new());
        Ok(match wanted {
            true => {
                Value::Named(":", vec![self.delay(&parts[0], &env), self.add(Cell::Known(nil))])
            }
            false => nil,
        })
    }

    fn holds(&mut self, test: &'t Term, env: &Env<'t>) -> Answer<bool> {
        Ok(matches!(self.eval(test, env)?, Value::Named("True", _)))
    }

    fn choose(
        &mut self,
        rows: Vec<(&'t [Term], &'t Term)>,
        thunks: &[Thunk],
        outer: &Env<'t>,
    ) -> Answer<Value<'t>> {
        for (patterns, body) in rows {
            let mut env = outer.clone();
            if !self.all_match(patterns, thunks, &mut env)? {
                continue;
            }
            let ("guards", guards) = body.form() else { return self.eval(body, &env) };
            for guard in guards {
                if self.holds(&guard.items()[0], &env)? {
                    return self.eval(&guard.items()[1], &env);
                }
            }
        }
        Err(Stop::Fault)
    }

    fn all_match(
        &mut self,
        patterns: &'t [Term],
        thunks: &[Thunk],
        env: &mut Env<'t>,
    ) -> Answer<bool> {
        let mut pairs = patterns.iter().zip(thunks);
        pairs.try_fold(true, |so_far, (it, &thunk)| Ok(so_far && self.matches(it, thunk, env)?))
    }

    fn matches(&mut self, pattern: &'t Term, thunk: Thunk, env: &mut Env<'t>) -> Answer<bool> {
        if let Some(n) = pattern.literal() {
            return Ok(self.int(thunk)? == n.into());
        }
        match pattern.form() {
            ("!", [inner]) => self.force(thunk).and_then(|_| self.matches(inner, thunk, env)),
            ("@", both) => self.all_match(both, &[thunk; 2], env),
            ("~", [inner]) => {
                self.bind_lazily(inner, thunk, env);
                Ok(true)
            }
            (wanted, patterns) if CONSTRUCTORS.contains(&wanted) => match self.force(thunk)? {
                Value::Named(name, fields) if name == wanted => {
                    self.all_match(patterns, &fields, env)
                }
                _ => Ok(false),
            },
            (name, _) => {
                bind(env, name, thunk);
                Ok(true)
            }
        }
    }

    fn apply(&mut self, function: Value<'t>, more: &[Thunk]) -> Answer<Value<'t>> {
        let Some((&next, rest)) = more.split_first() else { return Ok(function) };
        let result = match function {
            Value::Int(_) => panic!("the grammar has applied a number"),
            Value::Named(name, given) => self.primitive(name, [given, vec![next]].concat())?,
            Value::Closure(term, env, mut given) => {
                given.push(next);
                let row = |parts: &'t [Term]| (parts[0].items(), &parts[1]);
                let rows: Vec<_> = match term.form() {
                    ("for", parts) => return self.element(parts, next, env),
                    ("lam", parts) => vec![row(parts)],
                    (_, equations) => equations.iter().map(|it| row(it.items())).collect(),
                };
                match given.len() < rows[0].0.len() {
                    true => Value::Closure(term, env, given),
                    false => self.choose(rows, &given, &env)?,
                }
            }
        };
        self.apply(result, rest)
    }

    fn primitive(&mut self, name: &'t str, given: Vec<Thunk>) -> Answer<Value<'t>> {
        match (name, &given[..]) {
            ("seq", &[first, then]) => self.force(first).and_then(|_| self.force(then)),
            ("emitInt", &[number, then]) => {
                let text = self.int(number)?.to_string();
                self.output += &text;
                self.force(then)
            }
            ("emit", &[code, then]) => {
                let character = char::from_u32(self.int(code)? as u32).unwrap();
                self.output.push(character);
                self.force(then)
            }
            ("ld32", &[_, _, then]) => {
                let byte = INPUT.get(self.reads).map_or(-1, |&byte| byte.into());
                self.reads += 1;
                let (byte, then) = (self.add(Cell::Known(Value::Int(byte))), self.force(then)?);
                self.apply(then, &[byte])
            }
            ("new", &[first]) => {
                self.references.push(first);
                Ok(Value::Int(self.references.len() as i64 - 1))
            }
            ("get", &[reference]) => {
                let place = self.int(reference)? as usize;
                Ok(Value::Named("Just", vec![self.references[place]]))
            }
            ("put", &[reference, value]) => {
                let place = self.int(reference)? as usize;
                self.references[place] = value;
                Ok(Value::Named("Just", vec![value]))
            }
            ("==", &[a, b]) => Ok(truth(self.compare(a, b)?.is_eq())),
            ("/=", &[a, b]) => Ok(truth(self.compare(a, b)?.is_ne())),
            ("<", &[a, b]) => Ok(truth(self.compare(a, b)?.is_lt())),
            ("<=", &[a, b]) => Ok(truth(self.compare(a, b)?.is_le())),
            (">", &[a, b]) => Ok(truth(self.compare(a, b)?.is_gt())),
            (">=", &[a, b]) => Ok(truth(self.compare(a, b)?.is_ge())),
            (_, &[a, b]) if name != "ld32" && !CONSTRUCTORS.contains(&name) => {
                let (a, b) = (self.int(a)?, self.int(b)?);
                self.arithmetic(name, a, b).map(Value::Int)
            }
            _ => Ok(Value::Named(name, given)),
        }
    }

    fn arithmetic(&self, name: &str, a: i128, b: i128) -> Answer<i64> {
        let wrap = |n: i128| n << (128 - self.width) >> (128 - self.width);
        let floor = || (a * b.signum()).div_euclid(b.abs());
        let exact = match name {
            "quot" | "rem" | "div" | "mod" if b == 0 => return Err(Stop::Fault),
            "+" => a + b,
            "-" => a - b,
            "*" => a * b,
            "quot" => a / b,
            "rem" => a % b,
            "div" => floor(),
            "mod" => a - b * floor(),
            ".&." => a & b,
            ".|." => a | b,
            "xor" => a ^ b,
            "shiftL" => wrap(a << b.min(64)),
            "shiftR" => a >> b.min(64),
            _ => panic!("`{name}` is not defined"),
        };
        if self.wraps || wrap(exact) == exact { Ok(wrap(exact) as i64) } else { Err(Stop::Fault) }
    }

    fn int(&mut self, thunk: Thunk) -> Answer<i128> {
        let Value::Int(n) = self.force(thunk)? else { panic!("the grammar has a type error") };
        Ok(n.into())
    }

    fn compare(&mut self, a: Thunk, b: Thunk) -> Answer<Ordering> {
        let rank = |name| CONSTRUCTORS.iter().position(|&it| it == name);
        match (self.force(a)?, self.force(b)?) {
            (Value::Int(a), Value::Int(b)) => Ok(a.cmp(&b)),
            (Value::Named(a, these), Value::Named(b, those)) => {
                these.iter().zip(those).try_fold(rank(a).cmp(&rank(b)), |order, (&a, b)| {
                    if order.is_eq() { self.compare(a, b) } else { Ok(order) }
                })
            }
            _ => panic!("the grammar has compared functions"),
        }
    }

    fn show(&mut self, thunk: Thunk, as_argument: bool) -> Answer<String> {
        let (text, compound) = match self.force(thunk)? {
            Value::Int(n) => (n.to_string(), n < 0),
            Value::Named(":", cell) => {
                let (head, tail) = (self.show(cell[0], false)?, self.show(cell[1], false)?);
                (format!("[{head}{}{}", if tail == "[]" { "" } else { "," }, &tail[1..]), false)
            }
            Value::Named(",", pair) => {
                (format!("({},{})", self.show(pair[0], false)?, self.show(pair[1], false)?), false)
            }
            Value::Named(name, fields) => {
                let add = |text, &field| Ok(format!("{text} {}", self.show(field, true)?));
                (fields.iter().try_fold(name.to_string(), add)?, !fields.is_empty())
            }
            Value::Closure(..) => panic!("the grammar has shown a function"),
        };
        Ok(if as_argument && compound { format!("({text})") } else { text })
    }
}
