//! Checks the rules that every pass may assume of Core, and must keep.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Case, Expr, Global, Kind, Prim, Program, Var, deep};

/// A broken rule, which is a bug in the compiler.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("malformed Core: {problem}, in\n{definition}")]
pub struct Malformed {
    pub problem: String,
    pub definition: String,
}

impl Program {
    /// Checks scoping, that binders are distinct, saturation, that jumps are in tail position, and
    /// that no mutable cell is a result, in every definition that can run.
    pub fn verify(&self) -> Result<(), Malformed> {
        self.reachable().into_iter().try_for_each(|global| {
            let cells = cells_in(&self[global].body);
            Verifier { program: self, bindings: FxHashMap::default(), cells, regions: 0 }
                .definition(global)
                .map_err(|problem| Malformed { problem, definition: self.show(global) })
        })
    }
}

/// Numbers a set of expressions that are in tail position with respect to each other.
type Region = u32;
type Checked = Result<(), String>;

#[derive(Clone, Copy, PartialEq)]
enum Binding {
    Value,
    Label { arity: usize, region: Region },
    OutOfScope,
}

struct Verifier<'a> {
    program: &'a Program,
    bindings: FxHashMap<Var, Binding>,
    cells: FxHashSet<Var>,
    regions: Region,
}

/// The variables that are made, read or written as mutable cells.
fn cells_in(body: &Expr) -> FxHashSet<Var> {
    let mut cells = FxHashSet::default();
    body.walk(&mut |expr| match &expr.kind {
        Kind::Case(case) if matches!(case.scrutinee.kind, Kind::Prim(Prim::NewCell, _)) => {
            cells.insert(case.binder);
        }
        Kind::Prim(Prim::ReadCell | Prim::WriteCell, operands) => {
            cells.extend(operands.first().and_then(Expr::as_var));
        }
        _ => {}
    });
    cells
}

fn require(holds: bool, problem: &str) -> Checked {
    if holds { Ok(()) } else { Err(problem.to_string()) }
}

impl Verifier<'_> {
    fn definition(&mut self, global: Global) -> Checked {
        let definition = &self.program[global];
        let arity = definition.params.len();
        require(global != self.program.main || arity == 0, "main has parameters")?;
        self.scoped(&definition.params, Binding::Value, |this| this.apart(&definition.body))
    }

    fn blame(&self, var: Var, problem: &str) -> Checked {
        let name = self.program.variables.get(var.0 as usize).map_or("?", |name| name);
        Err(format!("`{name}` (variable {}) {problem}", var.0))
    }

    fn scoped(
        &mut self,
        vars: &[Var],
        binding: Binding,
        check: impl FnOnce(&mut Self) -> Checked,
    ) -> Checked {
        for &var in vars {
            if var.0 as usize >= self.program.variables.len() {
                return self.blame(var, "has no name");
            }
            if self.bindings.insert(var, binding).is_some() {
                return self.blame(var, "is bound twice");
            }
        }
        check(self)?;
        self.bindings.extend(vars.iter().map(|&var| (var, Binding::OutOfScope)));
        Ok(())
    }

    /// Checks an expression that is not in tail position.
    fn apart(&mut self, expr: &Expr) -> Checked {
        self.regions += 1;
        self.expr(expr, self.regions)
    }

    /// As [`Verifier::apart`], for a place where a variable is passed on, and makes no thunk.
    fn operand(&mut self, expr: &Expr) -> Checked {
        match expr.kind {
            Kind::Var(var) => self.variable(var),
            _ => self.apart(expr),
        }
    }

    fn variable(&self, var: Var) -> Checked {
        match self.bindings.get(&var) {
            Some(Binding::Value) => Ok(()),
            _ => self.blame(var, "is not in scope"),
        }
    }

    fn arguments(&mut self, args: &[Expr], arity: usize) -> Checked {
        require(args.len() == arity, "a constructor or primitive is not saturated")?;
        args.iter().try_for_each(|arg| self.operand(arg))
    }

    fn expr(&mut self, expr: &Expr, region: Region) -> Checked {
        deep(|| match &expr.kind {
            Kind::Var(var) if self.cells.contains(var) => {
                self.blame(*var, "is a cell, and a result")
            }
            Kind::Prim(Prim::Ready, _) => Err("a test of readiness is a result".into()),
            Kind::Prim(Prim::NewCell, _) => Err("a new cell is a result".into()),
            Kind::Var(var) => self.variable(*var),
            Kind::Global(_) | Kind::Int(_) | Kind::Char(_) | Kind::Fail(_) => Ok(()),
            Kind::Con(con, fields) => self.arguments(fields, self.program.constructors[*con].arity),
            Kind::Prim(prim, operands) => self.arguments(operands, prim.arity()),
            Kind::App(head, args) => {
                require(!args.is_empty(), "an application has no arguments")?;
                self.apart(head)?;
                self.arguments(args, args.len())
            }
            Kind::Lam(params, body) => {
                require(!params.is_empty(), "a lambda has no parameters")?;
                self.scoped(params, Binding::Value, |this| this.apart(body))
            }
            Kind::Let(var, bound, body) => {
                self.operand(bound)?;
                self.scoped(&[*var], Binding::Value, |this| this.expr(body, region))
            }
            Kind::LetRec(bindings, body) => {
                let vars: Vec<_> = bindings.iter().map(|(var, _)| *var).collect();
                self.scoped(&vars, Binding::Value, |this| {
                    bindings.iter().try_for_each(|(_, bound)| this.apart(bound))?;
                    this.expr(body, region)
                })
            }
            Kind::Case(case) => {
                match &case.scrutinee.kind {
                    Kind::Prim(prim, operands) => self.arguments(operands, prim.arity())?,
                    _ => self.operand(&case.scrutinee)?,
                }
                self.scoped(&[case.binder], Binding::Value, |this| this.alts(case, region))
            }
            Kind::Join(join) => {
                self.scoped(&join.params, Binding::Value, |this| this.expr(&join.body, region))?;
                let label = Binding::Label { arity: join.params.len(), region };
                self.scoped(&[join.label], label, |this| this.expr(&join.scope, region))
            }
            Kind::Jump(label, args) => {
                if self.bindings.get(label) != Some(&Binding::Label { arity: args.len(), region }) {
                    return self.blame(*label, "is not a label that this jump can reach");
                }
                self.arguments(args, args.len())
            }
        })
    }

    fn alts(&mut self, case: &Case, region: Region) -> Checked {
        let constructors = &self.program.constructors;
        let mut cons: Vec<_> = case.alts.iter().map(|alt| alt.con).collect();
        cons.sort();
        cons.dedup();
        require(cons.len() == case.alts.len(), "a case repeats a constructor")?;
        for alt in &case.alts {
            let con = &constructors[alt.con];
            require(con.family == constructors[cons[0]].family, "a case mixes families")?;
            require(con.arity == alt.fields.len(), "a pattern is not saturated")?;
            self.scoped(&alt.fields, Binding::Value, |this| this.expr(&alt.body, region))?;
        }
        match &case.default {
            Some(default) => self.expr(default, region),
            None => {
                let members = cons.first().map(|&con| constructors.family_of(con).members.len());
                require(members == Some(cons.len()), "a case is not exhaustive")
            }
        }
    }
}
