//! The meaning of Core, by plain lazy evaluation.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use redgen::ir::{Con, Expr, Kind, Prim, Program, Var};
use redgen::machine::{Config, Overflow};

/// Why there is no value.
#[derive(Debug, PartialEq)]
pub enum Stop {
    Fault,
    TooLong,
}

#[derive(Clone)]
enum Value<'a> {
    Int(i64),
    Con(Con, Vec<Thunk<'a>>),
    Function(&'a [Var], &'a Expr, Scope<'a>),
    Cell(Rc<RefCell<Thunk<'a>>>),
}

enum State<'a> {
    Delayed(&'a Expr, Scope<'a>),
    Running,
    Done(Value<'a>),
}

type Thunk<'a> = Rc<RefCell<State<'a>>>;
type Scope<'a> = BTreeMap<Var, Thunk<'a>>;

struct Interpreter<'a> {
    config: &'a Config,
    globals: Vec<Thunk<'a>>,
    stored: Vec<i64>,
    fuel: u32,
}

/// What the program stores, and how it ends.
pub fn interpret(program: &Program, config: &Config) -> (Vec<i64>, Result<(), Stop>) {
    let globals = program.definitions.iter().map(|it| suspend(&it.params, &it.body, &Scope::new()));
    let mut run = Interpreter { config, globals: globals.collect(), stored: vec![], fuel: 20_000 };
    let end = run.force(&run.globals[program.main.0 as usize].clone()).map(drop);
    (run.stored, end)
}

fn cell(state: State) -> Thunk {
    Rc::new(RefCell::new(state))
}

fn suspend<'a>(params: &'a [Var], body: &'a Expr, scope: &Scope<'a>) -> Thunk<'a> {
    cell(match params {
        [] => State::Delayed(body, scope.clone()),
        _ => State::Done(Value::Function(params, body, scope.clone())),
    })
}

impl<'a> Interpreter<'a> {
    fn force(&mut self, thunk: &Thunk<'a>) -> Result<Value<'a>, Stop> {
        let value = match thunk.replace(State::Running) {
            State::Delayed(expr, scope) => self.eval(expr, scope)?,
            State::Running => return Err(Stop::Fault),
            State::Done(value) => value,
        };
        thunk.replace(State::Done(value.clone()));
        Ok(value)
    }

    fn eval(&mut self, expr: &'a Expr, scope: Scope<'a>) -> Result<Value<'a>, Stop> {
        self.fuel = self.fuel.checked_sub(1).ok_or(Stop::TooLong)?;
        redgen::ir::deep(|| self.reduce(expr, scope))
    }

    fn reduce(&mut self, expr: &'a Expr, mut scope: Scope<'a>) -> Result<Value<'a>, Stop> {
        let delay = |args: &'a [Expr]| args.iter().map(|arg| suspend(&[], arg, &scope)).collect();
        match &expr.kind {
            Kind::Var(var) => self.force(&scope[var]),
            Kind::Global(global) => self.force(&self.globals[global.0 as usize].clone()),
            Kind::Int(value) => Ok(Value::Int(*value)),
            Kind::Char(code) => Ok(Value::Int(*code as i64)),
            Kind::Con(con, fields) => Ok(Value::Con(*con, delay(fields))),
            Kind::Lam(params, body) => Ok(Value::Function(params, body, scope)),
            Kind::Prim(Prim::Ready, operands) => {
                let state = scope[&operands[0].as_var().expect("it tests a variable")].borrow();
                let is_number = matches!(*state, State::Done(Value::Int(_)));
                Ok(Value::Con(if is_number { Con::TRUE } else { Con::FALSE }, vec![]))
            }
            Kind::Prim(prim, operands) => {
                let values = operands.iter().map(|operand| self.eval(operand, scope.clone()));
                match &values.collect::<Result<Vec<_>, _>>()?[..] {
                    &[Value::Int(a), Value::Int(b)] => self.primitive(*prim, a, b),
                    [Value::Con(Con::LINK, link)] => {
                        Ok(Value::Cell(Rc::new(link[0].clone().into())))
                    }
                    [Value::Cell(cell)] => {
                        Ok(Value::Con(Con::LINK, vec![cell.borrow().clone(); 4]))
                    }
                    [Value::Cell(cell), Value::Con(Con::LINK, link)] => {
                        cell.replace(link[0].clone());
                        Ok(Value::Int(0))
                    }
                    _ => Err(Stop::Fault),
                }
            }
            Kind::App(head, args) => {
                let function = self.eval(head, scope.clone())?;
                self.apply(function, delay(args))
            }
            Kind::Jump(label, args) if args.is_empty() => self.force(&scope[label]),
            Kind::Jump(label, args) => {
                let function = self.force(&scope[label])?;
                self.apply(function, delay(args))
            }
            Kind::Join(join) => {
                scope.insert(join.label, suspend(&join.params, &join.body, &scope));
                self.eval(&join.scope, scope)
            }
            Kind::Let(var, bound, body) => {
                scope.insert(*var, suspend(&[], bound, &scope));
                self.eval(body, scope)
            }
            Kind::LetRec(bindings, body) => {
                scope.extend(bindings.iter().map(|(var, _)| (*var, cell(State::Running))));
                for (var, bound) in bindings {
                    scope[var].replace(State::Delayed(bound, scope.clone()));
                }
                self.eval(body, scope)
            }
            Kind::Case(case) => {
                let value = self.eval(&case.scrutinee, scope.clone())?;
                scope.insert(case.binder, cell(State::Done(value.clone())));
                if let Value::Con(con, fields) = value
                    && let Some(alt) = case.alts.iter().find(|alt| alt.con == con)
                {
                    scope.extend(alt.fields.iter().copied().zip(fields));
                    return self.eval(&alt.body, scope);
                }
                self.eval(case.default.as_ref().ok_or(Stop::Fault)?, scope)
            }
            Kind::Fail(_) => Err(Stop::Fault),
        }
    }

    fn apply(&mut self, mut value: Value<'a>, args: Vec<Thunk<'a>>) -> Result<Value<'a>, Stop> {
        for arg in args {
            let Value::Function([param, rest @ ..], body, mut scope) = value else {
                return Err(Stop::Fault);
            };
            scope.insert(*param, arg);
            value = self.force(&suspend(rest, body, &scope))?;
        }
        Ok(value)
    }

    fn primitive(&mut self, prim: Prim, a: i64, b: i64) -> Result<Value<'a>, Stop> {
        let truth = |holds| Ok(Value::Con(if holds { Con::TRUE } else { Con::FALSE }, vec![]));
        let exact = match prim {
            Prim::Eq => return truth(a == b),
            Prim::Ne => return truth(a != b),
            Prim::Lt => return truth(a < b),
            Prim::Le => return truth(a <= b),
            Prim::Gt => return truth(a > b),
            Prim::Ge => return truth(a >= b),
            Prim::Add => a + b,
            Prim::Sub => a - b,
            Prim::Xor => a ^ b,
            Prim::Store => {
                self.stored.push(b);
                0
            }
            other => unimplemented!("random programs do not use {other:?}"),
        };
        let wrapped = self.config.wrap(exact);
        let is_allowed = wrapped == exact || self.config.overflow == Overflow::Wrap;
        is_allowed.then_some(Value::Int(wrapped)).ok_or(Stop::Fault)
    }
}
