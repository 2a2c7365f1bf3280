//! Random programs that are well typed and end, made from the rules in `grammar.lisp`.
//!
//! Each hole has a seed of its own, so shrinking can cut one down to a leaf and keep all the rest.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::LazyLock;

use fastrand::Rng;
use proptest::prelude::Rng as _;
use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use crate::term::{Printer, Term, read};

static RULES: LazyLock<Vec<Term>> = LazyLock::new(|| read("grammar.lisp"));

#[derive(Clone)]
pub struct Program {
    pub term: Term,
    pub width: u32,
    /// For whatever else a test wants to vary.
    pub seed: u64,
}

impl Program {
    pub fn text(&self) -> String {
        Printer { typed: false }.program(&self.term)
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\n{}", self.text())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Programs<'a> {
    pub widths: &'a [u32],
    pub effects: bool,
}

pub struct Shrinker {
    seed: u64,
    width: u32,
    effects: bool,
    cuts: Vec<u64>,
    /// How many holes, from the first, have been tried.
    tried: usize,
}

impl Strategy for Programs<'_> {
    type Tree = Shrinker;
    type Value = Program;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let seed = runner.rng().next_u64();
        let width = self.widths[runner.rng().next_u32() as usize % self.widths.len()];
        Ok(Shrinker { seed, width, effects: self.effects, cuts: Vec::new(), tried: 0 })
    }
}

impl Shrinker {
    /// The program, and the seeds of the holes that are more than leaves or have been cut.
    fn make(&self) -> (Term, Vec<u64>) {
        let mut rng = Rng::with_seed(self.seed);
        let (edges, faults, effects) = (rng.u8(..3) == 0, rng.u8(..4) == 0, rng.bool());
        let state = rng.u8(..3) == 0;
        // With some rules left out, the others meet each other more often.
        let wanted = |rule: &&Term| match rule.form() {
            ("leaf", _) => true,
            ("edge", _) => edges,
            ("fault", _) => faults,
            ("effect", _) => effects && self.effects,
            ("state", _) => state && self.effects,
            _ => rng.u8(..4) != 0,
        };
        let rules = RULES.iter().filter(wanted).collect();
        let mut maker = Maker { from: self, rules, holes: Vec::new(), scope: Vec::new(), depth: 0 };
        let term = maker.fill(&name("Main"), rng.u32(20..200), rng.u64(..));
        (term, maker.holes)
    }
}

impl ValueTree for Shrinker {
    type Value = Program;

    fn current(&self) -> Program {
        Program { term: self.make().0, width: self.width, seed: self.seed }
    }

    fn simplify(&mut self) -> bool {
        let next = self.make().1.get(self.tried).copied();
        self.tried += 1;
        self.cuts.extend(next);
        next.is_some()
    }

    fn complicate(&mut self) -> bool {
        self.cuts.pop();
        self.simplify()
    }
}

struct Maker<'s> {
    from: &'s Shrinker,
    rules: Vec<&'static Term>,
    holes: Vec<u64>,
    /// Names and their types.
    scope: Vec<(Term, Term)>,
    depth: u32,
}

/// One use of a rule.
struct Instance {
    types: BTreeMap<String, Term>,
    /// The size for each hole that is still to be filled.
    sizes: Vec<u32>,
    rng: Rng,
}

fn name(text: &str) -> Term {
    Term::Name(text.into())
}

fn is_type_variable(term: &Term) -> bool {
    term.name().starts_with(char::is_lowercase)
}

fn unify(pattern: &Term, wanted: &Term, types: &mut BTreeMap<String, Term>) -> bool {
    match (pattern, wanted) {
        (Term::Name(variable), _) if is_type_variable(pattern) => {
            wanted.name() != "Main"
                && !(variable == "e" && ["->", "Ref", "ST"].iter().any(|it| wanted.mentions(it)))
                && types.entry(variable.clone()).or_insert_with(|| wanted.clone()) == wanted
        }
        (Term::List(these), Term::List(those)) => {
            these.iter().zip(those).all(|(this, that)| unify(this, that, types))
        }
        _ => pattern == wanted,
    }
}

fn count_holes(term: &Term) -> usize {
    if term.form().0 == "?" { 1 } else { term.items().iter().map(count_holes).sum() }
}

impl Maker<'_> {
    fn fill(&mut self, wanted: &Term, mut size: u32, seed: u64) -> Term {
        if size > 1 {
            self.holes.push(seed);
        }
        if self.from.cuts.contains(&seed) {
            size = 0;
        }
        let mut rng = Rng::with_seed(seed);
        let use_name = rng.u8(..10) < if size > 1 && wanted.form().0 != "Ref" { 3 } else { 8 };
        let call = use_name.then(|| self.call(wanted, size, &mut rng)).flatten();
        let (template, types) =
            call.map_or_else(|| self.rule(wanted, size, &mut rng), |it| (it, BTreeMap::new()));
        let shares: Vec<_> = (0..count_holes(&template)).map(|_| rng.u32(1..5).pow(2)).collect();
        let total: u32 = shares.iter().sum();
        let sizes = shares.iter().map(|share| size.saturating_sub(1) * share / total).collect();
        self.depth += 1;
        let term = self.instantiate(&template, &mut Instance { types, sizes, rng });
        self.depth -= 1;
        match wanted.name() {
            "Main" => term,
            _ => Term::List(vec![name("::"), term, wanted.clone()]),
        }
    }

    /// A name in scope, most likely a near one, with a hole for each argument that it needs.
    fn call(&self, wanted: &Term, size: u32, rng: &mut Rng) -> Option<Term> {
        let apply = |(function, whole): &(Term, Term)| {
            let (mut call, mut result) = (vec![function.clone()], whole);
            while result != wanted {
                let ("->", [argument, rest]) = result.form() else { return None };
                call.push(Term::List(vec![name("?"), argument.clone()]));
                result = rest;
            }
            match call.len() {
                1 => call.pop().filter(|_| size < 8 || wanted.form().0 == "Ref"),
                _ => (size > 0).then_some(Term::List(call)),
            }
        };
        let mut calls: Vec<_> = self.scope.iter().filter_map(apply).collect();
        let count = calls.len();
        (count > 0).then(|| calls.swap_remove(rng.usize(..count).max(rng.usize(..count))))
    }

    fn rule(&self, wanted: &Term, size: u32, rng: &mut Rng) -> (Term, BTreeMap<String, Term>) {
        let mut choices = Vec::new();
        for leaves in [size <= 1, true] {
            for rule in &self.rules {
                let (group, [Term::Int(weight), result, term]) = rule.form() else {
                    panic!("this is no rule: {rule:?}")
                };
                let is_leaf = group == "leaf" || group == "edge" && count_holes(term) == 0;
                if is_leaf == leaves && unify(result, wanted, &mut BTreeMap::new()) {
                    choices.extend(std::iter::repeat_n((result, term), *weight as usize));
                }
            }
            if let Some(&(result, term)) = rng.choice(&choices) {
                let mut types = BTreeMap::new();
                unify(result, wanted, &mut types);
                return (term.clone(), types);
            }
        }
        panic!("no leaf has the type {wanted:?}")
    }

    fn instantiate(&mut self, template: &Term, it: &mut Instance) -> Term {
        let bits = self.from.width;
        let most = i64::MAX >> (64 - bits);
        match template.form() {
            ("?", [wanted, names @ ..]) => {
                let outer = self.scope.len();
                let wanted = self.resolve(wanted, it);
                for pair in names.iter().map(Term::items) {
                    let entry = (self.instantiate(&pair[0], it), self.resolve(&pair[1], it));
                    self.scope.push(entry);
                }
                let term = self.fill(&wanted, it.sizes.pop().unwrap(), it.rng.u64(..));
                self.scope.truncate(outer);
                term
            }
            ("#small", []) => Term::Int(it.rng.i64(0..=6)),
            ("#count", []) => Term::Int(it.rng.i64(0..=60).min(it.rng.i64(0..=60))),
            ("#any", []) => Term::Int(it.rng.i64(!most..=most) >> it.rng.u32(..bits)),
            ("#edge", []) => {
                let power = 1 << it.rng.u32(..bits - 1);
                let edges = [most, most - 1, !most, !most + 1, power, power - 1, -power];
                Term::Int(it.rng.choice(edges).unwrap())
            }
            _ => match template {
                Term::Name(text) if text.starts_with('%') => {
                    Term::Name(format!("{}{}", &text[1..], self.depth))
                }
                Term::List(items) => {
                    Term::List(items.iter().map(|item| self.instantiate(item, it)).collect())
                }
                _ => template.clone(),
            },
        }
    }

    fn resolve(&self, pattern: &Term, it: &mut Instance) -> Term {
        match pattern {
            Term::List(items) => Term::List(items.iter().map(|x| self.resolve(x, it)).collect()),
            Term::Name(variable) if is_type_variable(pattern) => {
                let references = self.scope.iter().filter(|(_, known)| known.form().0 == "Ref");
                let held: Vec<_> = references.map(|(_, known)| &known.items()[1]).collect();
                let fresh = || loop {
                    if let Some(held) = it.rng.choice(&held).filter(|_| variable == "r") {
                        break (*held).clone();
                    }
                    let drawn = self.any_type(&mut it.rng, 2);
                    if unify(pattern, &drawn, &mut BTreeMap::new()) {
                        break drawn;
                    }
                };
                it.types.entry(variable.clone()).or_insert_with(fresh).clone()
            }
            _ => pattern.clone(),
        }
    }

    fn any_type(&self, rng: &mut Rng, depth: u32) -> Term {
        // Part of a type that is in scope, so that what is defined gets used.
        if let Some((_, known)) = rng.choice(&self.scope).filter(|_| rng.u8(..3) == 0) {
            let mut part = known;
            while let Some(inner) = part.form().1.last().filter(|_| rng.u8(..4) != 0) {
                part = inner;
            }
            return part.clone();
        }
        let (head, arguments) = match rng.u8(..if depth == 0 { 12 } else { 20 }) {
            0..8 => return name("Int"),
            n @ 8..12 => return name(["Bool", "Tree", "Op", "Wide"][n as usize - 8]),
            12..16 => ("List", 1),
            16 => ("Maybe", 1),
            17 => (",", 2),
            _ => ("->", 2),
        };
        let arguments = (0..arguments).map(|_| self.any_type(rng, depth - 1));
        Term::List([name(head)].into_iter().chain(arguments).collect())
    }
}
