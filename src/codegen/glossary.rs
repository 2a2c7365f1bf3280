//! The source's names for the variables and blocks of the flow graph.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::Draft;
use super::flow::{At, BlockId, Flow, Role, Step, Var};
use super::odds::Event;
use super::tables::Start;
use crate::ir::{Program, Site};
use crate::machine::{Beginning, Case, Name, Names, Note, Source};

/// What lowering calls a variable that is only matched against patterns.
const MATCHED: &str = "arg";
/// A table may have thousands of alternatives, each with a note.
const MOST_ALTERNATIVES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Var(Var),
    Block(BlockId),
}

#[derive(Default)]
pub struct Glossary {
    written: FxHashMap<Term, Arc<str>>,
    sites: FxHashMap<Term, Site>,
    /// The function of each closure, and how many arguments it has been given.
    pub closures: FxHashMap<BlockId, (BlockId, usize)>,
    /// A `case` that can fail has the site of its failure. By that and its binder, its pattern's.
    pub patterns: FxHashMap<(Site, Var), Site>,
    /// The variables whose nodes are allocated before they are filled.
    cyclic: FxHashSet<Var>,
}

impl Glossary {
    /// A term keeps its first name: later ones are aliases.
    pub fn call(&mut self, term: Term, name: &Arc<str>) {
        if &**name != "_" {
            self.written.entry(term).or_insert_with(|| name.clone());
        }
    }

    pub fn locate(&mut self, term: Term, site: Site) {
        self.sites.entry(term).or_insert(site);
    }

    /// Numbers those of a function's parameters or a constructor's fields that share a name.
    pub fn tell_apart(&mut self, vars: &[Var]) {
        let names: Vec<_> = vars.iter().map(|&it| self.written.remove(&Term::Var(it))).collect();
        let mut uses = FxHashMap::<_, usize>::default();
        names.iter().flatten().for_each(|name| *uses.entry(name).or_default() += 1);
        for (n, (&var, name)) in vars.iter().zip(&names).enumerate() {
            let Some(name) = name else { continue };
            let is_vague = uses[name] > 1 || (&**name == MATCHED && vars.len() > 1);
            let name = if is_vague { format!("{name}{}", n + 1).into() } else { name.clone() };
            self.written.insert(Term::Var(var), name);
        }
    }

    /// Notes which expression each step's result stands for.
    pub fn complete(&mut self, flow: &Flow) {
        for point in &flow.points {
            let var = match &point.step {
                Step::Alloc { var, .. }
                | Step::Reserve { var, .. }
                | Step::Speculate { var, .. }
                | Step::Compute { var, .. } => *var,
                Step::Call { cases, .. } => cases.binder,
                _ => continue,
            };
            self.locate(Term::Var(var), point.site);
            self.cyclic.extend(matches!(point.step, Step::Reserve { .. }).then_some(var));
        }
    }

    /// What a person needs to know about `draft`, at which the table of a `case` may start.
    pub fn note(&self, draft: &Draft, table: Option<Site>, flow: &Flow, program: &Program) -> Note {
        let place = |site: Site| program.places[site.0 as usize].clone();
        Note {
            label: draft.name.clone(),
            place: place(draft.site),
            alus: draft.alus.map(|site| site.map(place)),
            table: table.map(place),
            names: self.names(draft, flow, program),
        }
    }

    fn names(&self, draft: &Draft, flow: &Flow, program: &Program) -> Names {
        let place = |site: Site| program.places[site.0 as usize].clone();
        let name = |term| Name {
            written: self.written.get(&term).cloned(),
            place: self
                .sites
                .get(&term)
                .map(|site| place(*program.wholes.get(site).unwrap_or(site))),
        };
        let named = |vars: &[(Source, Var)]| {
            vars.iter().map(|&(source, var)| (source, name(Term::Var(var)))).collect()
        };
        let last = draft.events.iter().rev().find_map(|event| match event {
            Event::Reached(at) => Some(place(self.site(*at, flow))),
            _ => None,
        });
        let case = |at: At| {
            let cases = flow[at].step.cases()?;
            let tags = cases.alts.iter().map(|alt| Some(program.constructors[alt.con].tag));
            let alternatives = tags.chain(cases.default.map(|_| None)).take(MOST_ALTERNATIVES);
            Some(Case {
                subject: name(Term::Var(cases.binder)),
                place: place(self.site(at, flow)),
                alternatives: alternatives.collect(),
                saved: named(&draft.scope.saved),
            })
        };
        let begins = draft.start.and_then(|start| self.beginning(start, flow));
        Names {
            begins: begins.map(|(beginning, block)| (beginning, name(Term::Block(block)))),
            variables: named(&draft.scope.live),
            case: match draft.start {
                Some(Start::Way(at, _) | Start::Tests(at)) => case(at),
                _ => None,
            },
            cyclic: draft.scope.nodes.map(|var| var.is_some_and(|var| self.cyclic.contains(&var))),
            nodes: draft.scope.nodes.map(|var| var.map(Term::Var).map(name).unwrap_or_default()),
            last,
        }
    }

    fn site(&self, at: At, flow: &Flow) -> Site {
        let point = &flow[at];
        let pattern = point.step.cases().and_then(|it| self.patterns.get(&(point.site, it.binder)));
        pattern.copied().unwrap_or(point.site)
    }

    fn beginning(&self, start: Start, flow: &Flow) -> Option<(Beginning, BlockId)> {
        let at = start.at();
        let block = Some(flow[at].block).filter(|&block| flow[block].entry == at)?;
        match (start, flow[block].role) {
            (Start::At(_), Role::Function) => Some((Beginning::Function, block)),
            (Start::At(_), Role::Thunk) => Some((Beginning::Thunk, block)),
            (_, Role::Closure) => {
                let (function, given) = self.closures[&block];
                Some((Beginning::Closure(given), function))
            }
            _ => None,
        }
    }
}
