//! Strictness analysis: which variables an expression is sure to evaluate before it has any effect.
//!
//! ```text
//! sumAcc acc xs = case xs of { Nil -> acc; Cons x rest -> sumAcc (x + acc) rest }
//! ```
//! has the signature `sumAcc !acc !xs`. Recursive functions start from the assumption that they
//! evaluate everything, which is weakened until it holds. A path that faults, or that loops
//! without an effect, counts as evaluating everything.

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::CallGraph;
use super::effects::Effects;
use crate::ir::{Case, Con, Expr, Failure, Global, Kind, Program, Site, Var, deep};

/// A case that has one alternative, and otherwise fails.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Match {
    pub con: Con,
    pub site: Site,
    pub otherwise: Option<(Failure, Site)>,
}

/// What an expression is sure to do with a variable.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Need {
    Lazy,
    Evaluated,
    /// Evaluated, and a fault unless it is this constructor.
    Matched(Match),
    /// The expression never ends, so anything may be assumed.
    Anything,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Demand {
    /// Faults or loops before any effect.
    diverges: bool,
    strict: FxHashMap<Var, Need>,
    /// Variables that may be evaluated by a tail call, which takes no stack.
    returned: FxHashSet<Var>,
}

impl Demand {
    fn divergent() -> Demand {
        Demand { diverges: true, ..Demand::default() }
    }

    pub fn on(&self, var: Var) -> Need {
        let otherwise = if self.diverges { Need::Anything } else { Need::Lazy };
        self.strict.get(&var).copied().unwrap_or(otherwise)
    }

    fn returns(&self, var: Var) -> bool {
        self.returned.contains(&var)
    }

    /// Adds what something else is sure to do as well.
    fn and(&mut self, other: Demand) {
        self.diverges |= other.diverges;
        for (var, need) in other.strict {
            let known = self.strict.entry(var).or_insert(need);
            if *known == Need::Evaluated {
                *known = need;
            }
        }
    }

    fn without(mut self, var: Var) -> Demand {
        self.strict.remove(&var);
        self.returned.remove(&var);
        self
    }
}

/// Lets a pass change a lazy expression, once it is known what is wanted of it.
pub trait Rewrite {
    /// `expr` is a `let` or a call. Each place is the index of one of its lazy children that is
    /// sure to be evaluated and has no effect, with whether it may be evaluated by a tail call.
    fn strict_children(&mut self, expr: &mut Expr, places: &[(usize, bool)]);
}

impl Rewrite for () {
    fn strict_children(&mut self, _: &mut Expr, _: &[(usize, bool)]) {}
}

pub struct Strictness {
    pub effects: Effects,
    /// The parameters of each function and join point, and the demand of its body.
    functions: FxHashMap<Global, (Vec<Var>, Demand)>,
    joins: FxHashMap<Var, (Vec<Var>, Demand)>,
    /// The source function of each site. A fault names it, so only its own matches can merge.
    authors: Vec<std::sync::Arc<str>>,
}

impl Strictness {
    pub fn of(program: &mut Program, graph: &CallGraph) -> Strictness {
        let start = |global| (global, (program[global].params.clone(), Demand::divergent()));
        let mut strictness = Strictness {
            effects: Effects::of(program),
            functions: graph.order().map(start).collect(),
            joins: FxHashMap::default(),
            authors: program.places.iter().map(|place| place.function.clone()).collect(),
        };
        for group in &graph.groups {
            let mut changed = true;
            while std::mem::take(&mut changed) {
                for &global in group {
                    let found = strictness.analyse(&mut program[global].body, &mut ());
                    let assumed = strictness.functions[&global].1.clone();
                    let found = strictness.either(assumed.clone(), found);
                    changed |= found != assumed && graph.is_recursive(group);
                    strictness.functions.entry(global).and_modify(|(_, it)| *it = found);
                }
            }
        }
        strictness
    }

    pub fn of_function(&self, global: Global) -> &Demand {
        &self.functions[&global].1
    }

    /// One line for each function: its strict parameters have a bang.
    pub fn signatures(&self, program: &Program) -> String {
        let signature = |global: Global| {
            let (params, demand) = self.functions.get(&global).filter(|(it, _)| !it.is_empty())?;
            let param = |&param: &Var| {
                let bang = if demand.on(param) == Need::Lazy { "" } else { "!" };
                format!(" {bang}{}", program.variables[param.0 as usize])
            };
            let params: String = params.iter().map(param).collect();
            let note = if self.effects.in_call(global) { " (has effects)" } else { "" };
            Some(format!("-- {}{params}{note}\n", program[global].name))
        };
        program.globals().filter_map(signature).collect()
    }

    /// The demand of one of two paths.
    fn either(&self, mut a: Demand, mut b: Demand) -> Demand {
        if a.diverges {
            std::mem::swap(&mut a, &mut b);
        }
        if !b.diverges {
            let author = |it: &Match| self.authors.get(it.site.0 as usize);
            a.strict.retain(|&var, need| {
                *need = match (*need, b.on(var)) {
                    (_, Need::Lazy) => return false,
                    (Need::Matched(a), Need::Matched(b))
                        if a.con == b.con && author(&a) == author(&b) =>
                    {
                        *need
                    }
                    _ => Need::Evaluated,
                };
                true
            });
        }
        if a.diverges {
            a.strict.clear();
        }
        a.returned.extend(b.returned);
        a
    }

    pub fn analyse(&mut self, expr: &mut Expr, pass: &mut impl Rewrite) -> Demand {
        let mut places = Vec::new();
        let demand = deep(|| match &mut expr.kind {
            Kind::Var(var) => Demand {
                diverges: false,
                strict: FxHashMap::from_iter([(*var, Need::Evaluated)]),
                returned: FxHashSet::from_iter([*var]),
            },
            Kind::Fail(_) => Demand::divergent(),
            Kind::Prim(_, operands) => {
                let mut demand = Demand::default();
                let mut is_pure = true;
                for operand in operands {
                    let its = self.analyse(operand, pass);
                    if is_pure {
                        demand.and(its);
                    }
                    is_pure &= match operand.kind {
                        Kind::Var(var) => !self.effects.in_variable(var),
                        _ => matches!(operand.kind, Kind::Int(_) | Kind::Char(_)),
                    };
                }
                demand
            }
            Kind::App(head, args) => {
                let callee =
                    if let Kind::Global(it) = head.kind { self.functions.get(&it) } else { None };
                match callee.filter(|(params, _)| (1..=args.len()).contains(&params.len())).cloned()
                {
                    Some((params, demand)) => self.bind(demand, &params, args, pass, &mut places),
                    None => {
                        let mut demand = self.analyse(head, pass);
                        demand.returned.clear();
                        self.bind(demand, &[], args, pass, &mut places)
                    }
                }
            }
            Kind::Jump(label, args) => {
                let (params, demand) = self.joins[label].clone();
                self.bind(demand, &params, args, pass, &mut places)
            }
            Kind::Let(var, bound, body) => {
                let demand = self.analyse(body, pass);
                self.bind(demand, &[*var], std::slice::from_mut(bound), pass, &mut places)
            }
            Kind::LetRec(bindings, body) => {
                bindings.iter_mut().for_each(|(_, bound)| _ = self.analyse(bound, pass));
                bindings
                    .iter()
                    .fold(self.analyse(body, pass), |demand, (var, _)| demand.without(*var))
            }
            Kind::Case(case) => self.case(case, expr.site, pass),
            Kind::Join(join) => {
                let demand = self.analyse(&mut join.body, pass);
                self.joins.insert(join.label, (join.params.clone(), demand));
                self.analyse(&mut join.scope, pass)
            }
            _ => self.bind(Demand::default(), &[], expr.arguments_mut(), pass, &mut places),
        });
        if !places.is_empty() {
            pass.strict_children(expr, &places);
        }
        demand
    }

    /// The demand of binding `params` to `args` around something with this `demand`.
    fn bind(
        &mut self,
        mut demand: Demand,
        params: &[Var],
        args: &mut [Expr],
        pass: &mut impl Rewrite,
        places: &mut Vec<(usize, bool)>,
    ) -> Demand {
        let wanted: Vec<_> = params.iter().map(|&it| (demand.on(it), demand.returns(it))).collect();
        let diverges = demand.diverges;
        demand = params.iter().fold(demand, |demand, &param| demand.without(param));
        for (index, arg) in args.iter_mut().enumerate() {
            let mut its = self.analyse(arg, pass);
            let Some(&(need, returned)) = wanted.get(index) else { continue };
            if returned {
                demand.returned.extend(its.returned.drain());
            }
            if need != Need::Lazy && !diverges {
                if let (Some(var), Need::Matched(_)) = (arg.as_var(), need) {
                    its.strict.insert(var, need);
                }
                demand.and(its);
                if !self.effects.in_variable(params[index]) {
                    places.push((index, returned));
                }
            }
        }
        demand
    }

    fn case(&mut self, case: &mut Case, site: Site, pass: &mut impl Rewrite) -> Demand {
        let mut demand = Demand::divergent();
        for branch in case.branches_mut() {
            let its = self.analyse(branch, pass);
            demand = self.either(demand, its);
        }
        let fields = case.alts.iter().flat_map(|alt| &alt.fields);
        demand = fields.fold(demand.without(case.binder), |demand, &field| demand.without(field));
        if self.effects.in_scrutinee(case.binder) {
            demand = Demand { returned: demand.returned, ..Demand::default() };
        }
        let mut first = self.analyse(&mut case.scrutinee, pass);
        if let (Some(var), Some(only)) = (case.scrutinee.as_var(), sole_match(case, site)) {
            first.strict.insert(var, Need::Matched(only));
        }
        demand.and(first);
        demand
    }
}

fn sole_match(case: &Case, site: Site) -> Option<Match> {
    let [alt] = &case.alts[..] else { return None };
    let otherwise = match &case.default {
        None => None,
        Some(Expr { kind: Kind::Fail(failure), site }) => Some((*failure, *site)),
        Some(_) => return None,
    };
    Some(Match { con: alt.con, site, otherwise })
}
