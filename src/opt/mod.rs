//! The optimiser: passes from Core to Core. `docs/optimiser.md` says what each is worth.
//!
//! No pass changes the order of effects, loses sharing, or moves an expression outward.

mod arguments;
mod arity;
mod calls;
mod clones;
mod compare;
mod cost;
mod cps;
mod demand;
mod divide;
mod eager;
mod effects;
mod fields;
mod float;
mod flow;
mod lift;
mod loops;
mod options;
mod prune;
mod selectors;
mod simplify;
mod specialise;
mod speculate;
mod strictness;
mod terms;
mod unbox;

pub use options::Options;

use rustc_hash::FxHashSet;
use strum::{IntoStaticStr, VariantArray, VariantNames};

use self::calls::CallGraph;
use self::clones::with_clones;
use self::selectors::Selectors;
use self::simplify::Inliner;
use self::specialise::{Copies, Goal};
use crate::ir::{Global, Program};
use crate::machine::Config;

/// In the order in which they run.
#[derive(Clone, Copy, PartialEq, IntoStaticStr, VariantArray, VariantNames)]
#[strum(serialize_all = "lowercase")]
enum Pass {
    Lift,
    Simplify,
    Float,
    Arity,
    Arguments,
    Specialise,
    Compare,
    Fuse,
    Unbox,
    Patterns,
    Fields,
    Strictness,
    Cps,
    Loops,
    Speculate,
    Divide,
    Eager,
}

/// The names of the passes, in order.
pub const STAGES: &[&str] = <Pass as VariantNames>::VARIANTS;

/// Is shown the name of each pass that has run, and a function that gives the result as text.
pub type Observer<'a> = &'a mut dyn FnMut(&str, &dyn Fn() -> String);

/// The most times that a kind of specialisation is repeated on what the last round exposed.
const ROUNDS: usize = 3;

/// However large the code memory, a program grows at most by this factor and then this weight.
const MOST_GROWTH: usize = 3;
const SPARE_WEIGHT: usize = 3000;

/// `speculate` and `divide` can each count on one part in this many of the limit on weight.
const RESERVE: usize = 10;

/// Runs the passes that `options` ask for.
pub fn optimise(program: &mut Program, options: &Options, config: &Config, observer: Observer) {
    if options.level == 0 && !options.strictness && !options.cps {
        return;
    }
    prune::prune(program);
    let ceiling = MOST_GROWTH * cost::total_weight(program, program.reachable()) + SPARE_WEIGHT;
    let room = ceiling.min(config.templates as usize * cost::WEIGHT_OF_TEMPLATE);
    let mut optimiser = Optimiser {
        selectors: Selectors::of(program),
        generic: FxHashSet::default(),
        program,
        options,
        config,
        limit: room * options.growth as usize / 100,
        ceiling,
        inliner: Inliner::default(),
        copies: Copies::default(),
        signatures: String::new(),
    };
    for &pass in <Pass as VariantArray>::VARIANTS.iter().filter(|&&pass| options.runs(pass)) {
        optimiser.run(pass);
        optimiser.check(pass.into());
        observer(pass.into(), &|| optimiser.show(pass));
    }
    prune::prune(program);
}

struct Optimiser<'p> {
    program: &'p mut Program,
    options: &'p Options,
    config: &'p Config,
    /// The weight beyond which the program must not grow.
    limit: usize,
    /// The weight beyond which even the inlining that ought to shrink it stops.
    ceiling: usize,
    inliner: Inliner,
    selectors: Selectors,
    /// Functions that are not worth any growth.
    generic: FxHashSet<Global>,
    copies: Copies,
    /// What strictness analysis found, as text.
    signatures: String,
}

impl Optimiser<'_> {
    /// Runs a pass and then the simplifier, unless the pass does that itself or changed nothing.
    fn run(&mut self, pass: Pass) {
        let program = &mut *self.program;
        let needs_tidying = match pass {
            Pass::Lift => {
                lift::lift_lambdas(program);
                self.generic = calls::generic_functions(program);
                return;
            }
            Pass::Simplify => {
                self.simplify();
                true
            }
            Pass::Float => {
                self.float_inward();
                true
            }
            Pass::Arity => arity::raise_arities(program),
            Pass::Arguments => return self.remove_arguments(),
            Pass::Specialise => return self.specialise_fully(Goal::Functions),
            Pass::Compare => {
                with_clones(program, |it| compare::specialise_comparisons(it, &self.generic))
            }
            Pass::Fuse => return self.specialise_fully(Goal::Fusion),
            Pass::Unbox => self.unbox_arguments(),
            Pass::Patterns => return self.specialise_fully(Goal::Constructors),
            Pass::Fields => return self.unbox_fields(),
            Pass::Strictness => {
                let strictness =
                    strictness::call_by_value(program, &self.selectors, self.options.cps);
                self.signatures = strictness.signatures(program);
                true
            }
            Pass::Cps => {
                cps::pass_continuations(program, &self.selectors);
                true
            }
            Pass::Loops => {
                self.inline_loops();
                self.remove_arguments();
                true
            }
            // The simplifier would evaluate the operand of `Ready`, and take nested sums apart.
            Pass::Speculate => return self.speculate(),
            Pass::Divide => return self.divide_by_constants(),
            Pass::Eager => return eager::be_eager(program),
        };
        if needs_tidying {
            self.tidy(pass.into());
        }
    }

    /// Simplifies what a pass has exposed.
    fn tidy(&mut self, pass: &str) {
        self.check(pass);
        self.simplify();
    }

    fn specialise_fully(&mut self, goal: Goal) {
        for round in 0..ROUNDS {
            if !self.specialise(goal, goal == Goal::Fusion && round == 0) {
                break;
            }
            self.tidy("a round of specialisation");
            if self.options.runs(Pass::Float) {
                self.float_inward();
            }
            if self.options.runs(Pass::Arity) {
                arity::raise_arities(self.program);
            }
            self.simplify();
        }
        self.remove_arguments();
    }

    fn unbox_fields(&mut self) {
        for _ in 0..ROUNDS {
            if !with_clones(self.program, |program| fields::unbox_fields(program, self.config)) {
                break;
            }
            self.tidy("fields");
        }
    }

    fn remove_arguments(&mut self) {
        self.copies.forget();
        if self.options.runs(Pass::Arguments) && arguments::remove_arguments(self.program) {
            self.tidy("arguments");
        }
    }

    /// How much of a pass's usual threshold holds within `global`.
    fn scaled(&self, threshold: usize, global: Global) -> usize {
        if self.generic.contains(&global) {
            0
        } else {
            threshold * self.options.growth as usize / 100
        }
    }

    /// The weight that the program may still gain.
    fn allowance(&self, graph: &CallGraph) -> usize {
        self.limit.saturating_sub(cost::total_weight(self.program, graph.order()))
    }

    /// The weight that each of the last passes may add, even if those before it have left none.
    fn late_allowance(&self) -> usize {
        self.allowance(&CallGraph::new(self.program)).max(self.limit / RESERVE)
    }

    fn check(&self, pass: &str) {
        if cfg!(debug_assertions)
            && let Err(malformed) = self.program.verify()
        {
            panic!("after {pass}: {malformed}");
        }
    }

    fn show(&self, pass: Pass) -> String {
        let mut program = self.program.clone();
        prune::prune(&mut program);
        match pass {
            Pass::Strictness => format!("{}\n{program}", self.signatures),
            Pass::Cps => cps::show(&program),
            _ => program.to_string(),
        }
    }
}
