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
mod strictness;
mod terms;
mod unbox;

pub use options::Options;

use rustc_hash::FxHashSet;

use self::clones::with_clones;
use self::selectors::Selectors;
use self::simplify::Inliner;
use self::specialise::{Copies, Goal};
use crate::ir::{Global, Program};
use crate::machine::Config;

/// The names that an observer may be given, in the order of the passes.
pub const STAGES: &[&str] = &[
    "lift",
    "simplify",
    "float",
    "arity",
    "arguments",
    "specialise",
    "compare",
    "fuse",
    "unbox",
    "patterns",
    "fields",
    "strictness",
    "cps",
    "loops",
    "eager",
];

/// Is shown the name of each pass that has run, and a function that gives the result as text.
pub type Observer<'a> = &'a mut dyn FnMut(&str, &dyn Fn() -> String);

/// The most times that a kind of specialisation is repeated on what the last round exposed.
const ROUNDS: usize = 3;

/// However large the code memory, a program grows at most by this factor and then this weight.
const MOST_GROWTH: usize = 3;
const SPARE_WEIGHT: usize = 3000;

/// Runs the passes that `options` ask for.
pub fn optimise(program: &mut Program, options: &Options, config: &Config, observer: Observer) {
    if options.level == 0 && !options.strictness && !options.cps {
        return;
    }
    prune::prune(program);
    let ceiling = MOST_GROWTH * cost::program_weight(program) + SPARE_WEIGHT;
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
    for &stage in STAGES.iter().filter(|stage| options.runs(stage)) {
        optimiser.run(stage);
        optimiser.check(stage);
        observer(stage, &|| optimiser.show(stage));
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
    signatures: String,
}

impl Optimiser<'_> {
    fn run(&mut self, stage: &str) {
        let program = &mut *self.program;
        match stage {
            "lift" => {
                lift::lift_lambdas(program);
                self.generic = calls::generic_functions(program);
                return;
            }
            "simplify" => self.simplify(),
            "float" => self.float_inward(),
            "arity" => arity::raise_arities(program),
            "arguments" => return self.remove_arguments(),
            "specialise" => return self.specialise_fully(Goal::Functions),
            "compare" => {
                _ = with_clones(program, |it| compare::specialise_comparisons(it, &self.generic))
            }
            "fuse" => return self.specialise_fully(Goal::Fusion),
            "unbox" => self.unbox_arguments(),
            "patterns" => return self.specialise_fully(Goal::Constructors),
            "fields" => return self.unbox_fields(),
            "strictness" => {
                self.signatures =
                    strictness::call_by_value(program, self.options.cps).signatures(program)
            }
            "cps" => cps::pass_continuations(program),
            "loops" => {
                self.inline_loops();
                self.remove_arguments();
            }
            // The simplifier would take the nested sums apart again.
            "eager" => return eager::be_eager(program),
            _ => unreachable!("every stage has a pass"),
        }
        self.tidy(stage);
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
            if self.options.runs("float") {
                self.float_inward();
            }
            if self.options.runs("arity") {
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
        if self.options.runs("arguments") && arguments::remove_arguments(self.program) {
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

    fn allowance(&self) -> usize {
        self.limit.saturating_sub(cost::program_weight(self.program))
    }

    fn check(&self, pass: &str) {
        if cfg!(debug_assertions)
            && let Err(malformed) = self.program.verify()
        {
            panic!("after {pass}: {malformed}");
        }
    }

    fn show(&self, stage: &str) -> String {
        let mut program = self.program.clone();
        prune::prune(&mut program);
        match stage {
            "strictness" => format!("{}\n{program}", self.signatures),
            "cps" => cps::show(&program),
            _ => program.to_string(),
        }
    }
}
