//! What each function does with its parameters, which tells whether a copy of it would pay.

use rustc_hash::FxHashMap;

use crate::ir::{Con, Expr, Global, Kind, Prim, Program, Var};

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Usage {
    /// It is called, here or in a function that it is passed to.
    pub applied: bool,
    /// It is taken apart, here or in a function that it is passed to.
    pub matched: bool,
    /// It is the address of a device, here or in a function that it is passed to.
    pub addresses: bool,
    /// A recursive call passes something larger in its place, so copies would never end.
    pub accumulates: bool,
    /// A recursive call passes a new cell in front of an unknown list, so unrolling would not end.
    pub lengthens: bool,
}

#[derive(Clone, Default, PartialEq)]
pub struct Profile {
    pub params: Vec<Usage>,
    /// Its binding group. A callee's is never a later one.
    pub group: usize,
    pub recursive: bool,
    /// It takes apart the result of a recursive call, so fusing with it would never end.
    pub obstructs: bool,
}

#[derive(Default)]
pub struct Profiles(FxHashMap<Global, Profile>);

impl std::ops::Index<Global> for Profiles {
    type Output = Profile;

    fn index(&self, global: Global) -> &Profile {
        &self.0[&global]
    }
}

impl Profiles {
    /// Adds functions that may call each other, and those that are here already.
    pub fn add(&mut self, program: &Program, members: &[Global], group: usize, recursive: bool) {
        for &global in members {
            let params = vec![Usage::default(); program.arity(global)];
            self.0.insert(global, Profile { params, group, recursive, obstructs: false });
        }
        while members.iter().filter(|&&global| self.update(program, global)).count() > 0 {}
    }

    /// Says whether anything new was found.
    pub fn update(&mut self, program: &Program, function: Global) -> bool {
        let definition = &program[function];
        let mut survey = Survey {
            program,
            profiles: self,
            function,
            profile: self[function].clone(),
            params: definition.params.iter().copied().zip(0..).collect(),
            lets: FxHashMap::default(),
            patterns: Vec::new(),
            lengthened: Vec::new(),
        };
        definition.body.walk(&mut |expr| survey.visit(expr));
        let Survey { profile, lengthened, .. } = survey;
        let mut changed = self.0.insert(function, profile.clone()) != Some(profile);
        for (callee, index) in lengthened {
            self.0.entry(callee).and_modify(|it| {
                changed |= !std::mem::replace(&mut it.params[index].lengthens, true)
            });
        }
        changed
    }
}

struct Survey<'a> {
    program: &'a Program,
    profiles: &'a Profiles,
    function: Global,
    profile: Profile,
    /// The position of each parameter, and of each binder that names one's value.
    params: FxHashMap<Var, usize>,
    lets: FxHashMap<Var, &'a Expr>,
    patterns: Vec<&'a [Var]>,
    lengthened: Vec<(Global, usize)>,
}

impl<'a> Survey<'a> {
    fn position(&self, expr: &Expr) -> Option<usize> {
        self.params.get(&expr.as_var()?).copied()
    }

    fn visit(&mut self, expr: &'a Expr) {
        match &expr.kind {
            Kind::Let(name, bound, _) => _ = self.lets.insert(*name, bound),
            Kind::Case(case) => {
                self.patterns.extend(case.alts.iter().map(|alt| &alt.fields[..]));
                self.params
                    .extend(self.position(&case.scrutinee).map(|index| (case.binder, index)));
                self.note(
                    &case.scrutinee,
                    Usage { matched: !case.alts.is_empty(), ..Usage::default() },
                );
            }
            Kind::App(head, args) => match head.kind {
                Kind::Global(callee) => self.call(callee, args),
                _ => self.note(head, Usage { applied: true, ..Usage::default() }),
            },
            Kind::Prim(Prim::Store, operands) => {
                self.note(&operands[0], Usage { addresses: true, ..Usage::default() })
            }
            _ => {}
        }
    }

    fn call(&mut self, callee: Global, args: &'a [Expr]) {
        let profile = &self.profiles[callee];
        for (index, (arg, &usage)) in args.iter().zip(&profile.params).enumerate() {
            self.note(arg, usage);
            let built = self.definition(arg);
            if built.is_atom() || profile.group != self.profile.group {
                continue;
            }
            if self.is_new_cell(built) {
                self.lengthened.push((callee, index));
            }
            let is_self = callee == self.function;
            let is_continuation =
                !is_self && usage.applied && self.program.as_partial(built).is_some();
            built.walk(&mut |part| {
                if let Some(param) =
                    self.position(part).filter(|&it| is_continuation || is_self && it == index)
                {
                    self.profile.params[param].accumulates = true;
                }
            });
        }
    }

    fn is_new_cell(&self, expr: &'a Expr) -> bool {
        let Kind::Con(Con::CONS, fields) = &expr.kind else { return false };
        let is_rebuilt = |pattern: &&[Var]| {
            pattern.iter().map(|&it| Some(it)).eq(fields.iter().map(Expr::as_var))
        };
        !matches!(self.definition(&fields[1]).kind, Kind::Con(..))
            && !self.patterns.iter().any(is_rebuilt)
    }

    fn definition(&self, expr: &'a Expr) -> &'a Expr {
        expr.as_var().and_then(|name| self.lets.get(&name).copied()).unwrap_or(expr)
    }

    fn note(&mut self, expr: &'a Expr, usage: Usage) {
        if let Some(index) = self.position(expr) {
            let known = &mut self.profile.params[index];
            known.applied |= usage.applied;
            known.matched |= usage.matched;
            known.addresses |= usage.addresses;
            known.lengthens |= usage.lengthens;
            known.accumulates |= usage.accumulates;
        }
        if usage.matched
            && self.profile.recursive
            && let Some((callee, _)) = self.program.as_saturated(self.definition(expr))
        {
            self.profile.obstructs |= self.profiles[callee].group == self.profile.group;
        }
    }
}
