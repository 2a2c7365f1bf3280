//! Drops the definitions that cannot run, and tells namesakes apart.

use rustc_hash::FxHashMap;

use crate::ir::{Failure, Global, Kind, Program};

pub fn prune(program: &mut Program) {
    let mut kept = program.reachable();
    let compare = program.compare;
    if !kept.contains(&compare) {
        program[compare].body.kind = Kind::Fail(Failure::Type);
        kept.push(compare);
    }
    kept.sort();
    let renumber = |old| Global(kept.binary_search(&old).expect("it is reachable") as u32);
    let mut globals = program.globals();
    program
        .definitions
        .retain(|_| globals.next().is_some_and(|it| kept.binary_search(&it).is_ok()));
    (program.main, program.compare) = (renumber(program.main), renumber(compare));
    let mut namesakes = FxHashMap::default();
    for definition in &mut program.definitions {
        definition.body.rewrite(&mut |expr| {
            if let Kind::Global(global) = &mut expr.kind {
                *global = renumber(*global);
            }
        });
        let count = namesakes.entry(definition.name.clone()).or_insert(0);
        *count += 1;
        if *count > 1 {
            definition.name += &format!(".{count}");
        }
    }
}
