//! A copy of each small function for each of its uses, so that flow analysis does not mix up all
//! the lists that are given to `length` or `++`. Copies that turn out the same are merged again.

use rustc_hash::FxHashMap;

use super::cost::weight;
use crate::ir::{Expr, Global, Kind, Program};

/// The heaviest function that is copied.
const HEAVIEST: usize = 24;

/// For each definition that a pass changed, the choice that it made at each place where it had
/// one. Two copies with the same choices have become the same function.
pub type Changes = FxHashMap<Global, Vec<Option<u32>>>;

/// Runs a pass on the program with copies, and says whether it changed anything.
pub fn with_clones(program: &mut Program, pass: impl FnOnce(&mut Program) -> Changes) -> bool {
    let clones = Clones::make(program);
    let changes = pass(program);
    clones.merge(program, &changes);
    !changes.is_empty()
}

/// Each copy, and its original.
struct Clones(Vec<(Global, Global)>);

impl Clones {
    fn make(program: &mut Program) -> Clones {
        let mut small = program.reachable();
        small.retain(|&global| {
            let mut is_leaf = program.arity(global) > 0 && global != program.compare;
            program[global]
                .body
                .walk(&mut |expr| is_leaf &= expr.as_call().is_none_or(|(it, _)| it == global));
            is_leaf && weight(&program[global].body) <= HEAVIEST
        });
        small.sort();
        let mut clones = Vec::new();
        program.for_each_body(|program, user, body| {
            redirect(body, |original| {
                small.binary_search(&original).ok().filter(|_| original != user)?;
                let (params, body) = program.unfold(original);
                let clone = program.define(program[original].name.clone(), params, body);
                redirect(&mut program[clone].body, |_| Some(clone));
                clones.push((clone, original));
                Some(clone)
            })
        });
        Clones(clones)
    }

    fn merge(self, program: &mut Program, changes: &Changes) {
        let mut first = FxHashMap::default();
        let mut merged = FxHashMap::default();
        for (clone, original) in self.0 {
            let change = changes.get(&clone);
            merged.insert(
                clone,
                change.map_or(original, |it| *first.entry((original, it)).or_insert(clone)),
            );
        }
        program.for_each_body(|_, _, body| redirect(body, |global| merged.get(&global).copied()));
    }
}

fn redirect(body: &mut Expr, mut to: impl FnMut(Global) -> Option<Global>) {
    body.rewrite(&mut |expr| {
        if let Kind::Global(global) = &mut expr.kind {
            *global = to(*global).unwrap_or(*global);
        }
    });
}
