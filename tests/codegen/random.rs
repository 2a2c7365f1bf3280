//! Random well-typed Core with more of everything than the machine holds at once: arguments,
//! fields, live variables and constants. Stores and writes to references, inside thunks, show up
//! any loss of sharing or order.
//!
//! The random source of `tests/verify` is narrower, and reaches the code generator only in the
//! forms that lowering makes. The optimiser's tests use this too.

use fastrand::Rng;
use redgen::ir::{
    Alt, Case, Con, Constructors, Definition, Expr, Global, Join, Kind, Place, Prim, Program, Site,
    Var,
};

#[derive(Clone, Debug, PartialEq)]
enum Type {
    Int,
    /// An index into [`Maker::families`].
    Data(usize),
    Function(Vec<Type>, Box<Type>),
    Reference(Box<Type>),
}

const BOOL: Type = Type::Data(0);
/// The first constructor to be added. It holds a cell.
const REFERENCE: Con = Con(Con::LINK.0 + 1);

struct Maker {
    rng: Rng,
    program: Program,
    /// Each constructor, with the types of its fields. The first of a family is not recursive.
    families: Vec<Vec<(Con, Vec<Type>)>>,
    scope: Vec<(Kind, Type)>,
}

pub fn program(seed: u64) -> Program {
    let mut maker = Maker {
        rng: Rng::with_seed(seed),
        program: Program {
            wholes: Default::default(),
            definitions: Vec::new(),
            main: Global(0),
            compare: Global(0),
            constructors: Constructors::default(),
            variables: Vec::new(),
            places: vec![Place::default()],
        },
        families: vec![
            vec![(Con::FALSE, vec![]), (Con::TRUE, vec![])],
            vec![(Con::NIL, vec![]), (Con::CONS, vec![Type::Int, Type::Data(1)])],
        ],
        scope: Vec::new(),
    };
    maker.program.constructors.add_family([("Reference", 1)], false);
    (0..3).for_each(|_| maker.family());
    // Only integers are compared, so this is never needed.
    let params = vec![maker.program.fresh("a"), maker.program.fresh("b")];
    maker.define(params, Kind::Fail(redgen::ir::Failure::Type).at(Site(0)));
    for _ in 0..maker.below(16) {
        let kind = maker.any_type(2);
        let (params, body) = match maker.expr(&kind, 4) {
            Expr { kind: Kind::Lam(params, body), .. } => (params, *body),
            body => (Vec::new(), body),
        };
        let global = maker.define(params, body);
        maker.scope.push((Kind::Global(global), kind));
    }
    let results = (0..3).map(|_| store(maker.expr(&Type::Int, 5)));
    let body =
        results.reduce(|a, b| at(Kind::Prim(Prim::Add, vec![a, b]))).expect("there are three");
    maker.program.main = maker.define(Vec::new(), body);
    maker.program
}

fn at(kind: Kind) -> Expr {
    kind.at(Site(0))
}

fn store(value: Expr) -> Expr {
    at(Kind::Prim(Prim::Store, vec![at(Kind::Int(0)), value]))
}

fn link(content: Expr) -> Expr {
    at(Kind::Con(Con::LINK, [content].into_iter().chain(vec![at(Kind::Int(0)); 3]).collect()))
}

impl Maker {
    fn below(&mut self, limit: usize) -> usize {
        self.rng.u32(..limit as u32) as usize
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    fn width(&mut self) -> usize {
        self.pick(&[1, 1, 1, 2, 2, 3, 4, 5, 7, 9, 13])
    }

    fn define(&mut self, params: Vec<Var>, body: Expr) -> Global {
        let index = self.program.definitions.len();
        self.program.definitions.push(Definition { name: format!("g{index}"), params, body });
        Global(index as u32)
    }

    fn family(&mut self) {
        let mut fields = |n: usize| match n % 3 {
            1 => Vec::new(),
            _ => (0..self.width()).map(|_| self.any_type(0)).collect(),
        };
        let mut shapes: Vec<Vec<_>> = (0..18).map(&mut fields).collect();
        shapes.truncate(self.pick(&[1, 2, 3, 5, 18]));
        let open = self.below(2) == 0;
        let members = shapes.iter().map(|fields| ("C", fields.len()));
        let family = self.program.constructors.add_family(members, open);
        let members = self.program.constructors[family].members.iter().copied();
        self.families.push(members.zip(shapes).collect());
    }

    fn any_type(&mut self, depth: usize) -> Type {
        match self.below(if depth > 0 { 8 } else { 6 }) {
            0..3 => Type::Int,
            3..5 => Type::Data(self.below(self.families.len())),
            5 => Type::Reference(self.any_type(depth).into()),
            _ => {
                let params = (0..self.width()).map(|_| self.any_type(depth - 1)).collect();
                Type::Function(params, Box::new(self.any_type(depth - 1)))
            }
        }
    }

    /// Makes something with new variables in scope.
    fn binding<T>(&mut self, types: &[Type], make: impl FnOnce(&mut Self) -> T) -> (Vec<Var>, T) {
        let vars: Vec<_> = types.iter().map(|_| self.program.fresh("x")).collect();
        self.scope.extend(vars.iter().map(|&var| Kind::Var(var)).zip(types.iter().cloned()));
        let made = make(self);
        self.scope.truncate(self.scope.len() - vars.len());
        (vars, made)
    }

    fn exprs(&mut self, types: &[Type], depth: usize) -> Vec<Expr> {
        let depth = if types.len() > 3 { depth.min(1) } else { depth };
        types.iter().map(|kind| self.expr(kind, depth)).collect()
    }

    fn expr(&mut self, wanted: &Type, depth: usize) -> Expr {
        let named = self.scope.iter().filter(|(_, kind)| kind == wanted);
        let named: Vec<_> = named.map(|(name, _)| name.clone()).collect();
        if !named.is_empty() && self.below(8) < if depth == 0 { 7 } else { 1 } {
            return at(self.pick(&named));
        }
        let Some(below) = depth.checked_sub(1) else { return self.introduce(wanted, 0) };
        match self.below(12) {
            0 => {
                let types: Vec<_> = (0..self.width()).map(|_| self.any_type(1)).collect();
                let bound = self.exprs(&types, below);
                let (vars, body) = self.binding(&types, |this| this.expr(wanted, below));
                let bindings = vars.into_iter().zip(bound);
                bindings.fold(body, |body, (var, it)| at(Kind::Let(var, it.into(), body.into())))
            }
            1 => {
                let types: Vec<_> = (0..=self.below(4)).map(|_| self.any_type(1)).collect();
                let (vars, (bound, body)) = self.binding(&types, |this| {
                    let bound: Vec<_> = types.iter().map(|kind| this.cyclic(kind, below)).collect();
                    (bound, this.expr(wanted, below))
                });
                at(Kind::LetRec(vars.into_iter().zip(bound).collect(), body.into()))
            }
            2..5 => self.case(below, &mut |this| this.expr(wanted, below)),
            5 => {
                let types: Vec<_> = (1..self.width()).map(|_| self.any_type(0)).collect();
                let (params, body) = self.binding(&types, |this| this.expr(wanted, below));
                let label = self.program.fresh("j");
                let scope =
                    self.case(below, &mut |this| at(Kind::Jump(label, this.exprs(&types, 1))));
                at(Kind::Join(Join { label, params, body, scope }.into()))
            }
            6..8 => self.call(wanted, below),
            8..10 => self.access(wanted, below),
            _ => self.introduce(wanted, below),
        }
    }

    fn force(&mut self, scrutinee: Expr, rest: impl FnOnce(Expr) -> Expr) -> Expr {
        let binder = self.program.fresh("s");
        let default = Some(rest(at(Kind::Var(binder))));
        at(Kind::Case(Case { scrutinee, binder, alts: vec![], default }.into()))
    }

    fn open(&mut self, scrutinee: Expr, con: Con, first: Var, body: Expr) -> Expr {
        let others = (1..self.program.constructors[con].arity).map(|_| self.program.fresh("x"));
        let alts = vec![Alt { con, fields: [first].into_iter().chain(others).collect(), body }];
        at(Kind::Case(
            Case { scrutinee, binder: self.program.fresh("s"), alts, default: None }.into(),
        ))
    }

    /// Reads a reference that is in scope, or writes it, or both.
    fn access(&mut self, wanted: &Type, depth: usize) -> Expr {
        let content = |(name, kind): &(Kind, Type)| match kind {
            Type::Reference(content) => Some((at(name.clone()), (**content).clone())),
            _ => None,
        };
        let known: Vec<_> = self.scope.iter().filter_map(content).collect();
        if known.is_empty() {
            return self.introduce(wanted, depth);
        }
        let ((reference, content), cell) = (self.pick(&known), self.program.fresh("cell"));
        let write = |this: &mut Self| {
            let operands = vec![at(Kind::Var(cell)), link(this.expr(&content, depth.min(1)))];
            let rest = this.expr(wanted, depth);
            this.force(at(Kind::Prim(Prim::WriteCell, operands)), |_| rest)
        };
        let body = match self.below(3) {
            0 => write(self),
            way => {
                let rest =
                    |this: &mut Self| if way == 1 { write(this) } else { this.expr(wanted, depth) };
                let (old, rest) = self.binding(std::slice::from_ref(&content), rest);
                let read = at(Kind::Prim(Prim::ReadCell, vec![at(Kind::Var(cell))]));
                self.open(read, Con::LINK, old[0], rest)
            }
        };
        self.open(reference, REFERENCE, cell, body)
    }

    /// A binding of a `letrec` that seldom needs itself.
    fn cyclic(&mut self, wanted: &Type, depth: usize) -> Expr {
        let scope = if *wanted == Type::Int { std::mem::take(&mut self.scope) } else { Vec::new() };
        let bound = self.introduce(wanted, depth.min(1));
        self.scope.extend(scope);
        bound
    }

    fn call(&mut self, wanted: &Type, depth: usize) -> Expr {
        let gives = |(name, kind): &(Kind, Type)| match kind {
            Type::Function(params, result) if **result == *wanted => {
                Some((at(name.clone()), params.clone()))
            }
            _ => None,
        };
        let known: Vec<_> = self.scope.iter().filter_map(gives).collect();
        let (mut head, params) = if known.is_empty() || self.below(4) == 0 {
            let params: Vec<_> = (0..self.width()).map(|_| self.any_type(1)).collect();
            (self.expr(&Type::Function(params.clone(), wanted.clone().into()), depth), params)
        } else {
            self.pick(&known)
        };
        let mut args = self.exprs(&params, depth);
        let early = self.below(3 * args.len());
        if (1..args.len()).contains(&early) {
            head = at(Kind::App(head.into(), args.drain(..early).collect()));
            let partial = self.program.fresh("p");
            let rest = at(Kind::App(at(Kind::Var(partial)).into(), args));
            return at(Kind::Let(partial, head.into(), rest.into()));
        }
        at(Kind::App(head.into(), args))
    }

    fn case(&mut self, depth: usize, body: &mut dyn FnMut(&mut Self) -> Expr) -> Expr {
        let kind = if self.below(3) == 0 { BOOL } else { self.any_type(0) };
        let deep = self.pick(&[0, depth]);
        let scrutinee = self.expr(&kind, deep);
        let family =
            if let Type::Data(family) = kind { self.families[family].clone() } else { vec![] };
        let (binder, (alts, default)) = self.binding(&[kind], |this| {
            let mut alts = Vec::new();
            for (con, types) in &family {
                if this.below(family.len() + 1) < 2 {
                    let (fields, body) = this.binding(types, &mut *body);
                    alts.push(Alt { con: *con, fields, body });
                }
            }
            let default = (alts.is_empty() || alts.len() < family.len()).then(|| body(this));
            (alts, default)
        });
        at(Kind::Case(Case { scrutinee, binder: binder[0], alts, default }.into()))
    }

    fn introduce(&mut self, wanted: &Type, depth: usize) -> Expr {
        let prim = |this: &mut Self, prims: &[Prim]| {
            Kind::Prim(
                this.pick(prims),
                this.exprs(&[Type::Int, Type::Int], depth.saturating_sub(1)),
            )
        };
        at(match (wanted, self.below(if depth == 0 { 3 } else { 9 })) {
            (Type::Int, 0..2) => {
                Kind::Int(self.pick(&[0, 1, 2, 3, 5, -1, -7, 100, 9_000, -11_000]))
            }
            (Type::Int, 2 | 3) if self.below(2) == 0 => {
                let value = self.expr(wanted, depth);
                let rest = self.expr(wanted, 0);
                self.force(store(value), |_| rest).kind
            }
            (Type::Int, _) => prim(self, &[Prim::Add, Prim::Add, Prim::Sub, Prim::Sub, Prim::Xor]),
            (&BOOL, 1..) => {
                prim(self, &[Prim::Eq, Prim::Ne, Prim::Lt, Prim::Le, Prim::Gt, Prim::Ge])
            }
            (Type::Data(family), _) => {
                let family = self.families[*family].clone();
                let (con, types) = self.pick(&family);
                Kind::Con(con, self.exprs(&types, depth))
            }
            (Type::Reference(content), _) => {
                let new = at(Kind::Prim(Prim::NewCell, vec![link(self.expr(content, depth))]));
                self.force(new, |cell| at(Kind::Con(REFERENCE, vec![cell]))).kind
            }
            (Type::Function(params, result), _) => {
                let first = self.pick(&[params.len(), params.len(), params.len().div_ceil(2)]);
                let (mut vars, body) = self.binding(params, |this| this.expr(result, depth));
                let rest = vars.split_off(first);
                let body = if rest.is_empty() { body } else { at(Kind::Lam(rest, body.into())) };
                Kind::Lam(vars, body.into())
            }
        })
    }
}
