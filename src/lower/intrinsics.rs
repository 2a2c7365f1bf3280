//! The functions that are expanded where they are used, so that a fault names their caller.

use super::context::Lowering;
use crate::ir::build::{apply, constant, fail, int, test_constructor};
use crate::ir::{Con, Expr, Failure, Kind, Prim, Site};
use crate::machine::{CONSOLE_PORT, MESSAGE_PORT};

#[derive(Clone, Copy, PartialEq)]
pub enum Intrinsic {
    Prim(Prim),
    Int(i64),
    Apply,
    Compose,
    And,
    Or,
    Seq,
    Otherwise,
    Error,
    Undefined,
    TypeError,
    IntWidth,
    MinBound,
    MaxBound,
}

/// These belong to the library's module of primitives, which gives their fixities.
pub const INTRINSICS: &[(&str, Intrinsic)] = &[
    ("+", Intrinsic::Prim(Prim::Add)),
    ("-", Intrinsic::Prim(Prim::Sub)),
    ("*", Intrinsic::Prim(Prim::Mul)),
    ("quot", Intrinsic::Prim(Prim::Quot)),
    ("rem", Intrinsic::Prim(Prim::Rem)),
    ("div", Intrinsic::Prim(Prim::Div)),
    ("mod", Intrinsic::Prim(Prim::Mod)),
    (".&.", Intrinsic::Prim(Prim::And)),
    (".|.", Intrinsic::Prim(Prim::Or)),
    ("xor", Intrinsic::Prim(Prim::Xor)),
    ("shiftL", Intrinsic::Prim(Prim::ShiftLeft)),
    ("shiftR", Intrinsic::Prim(Prim::ShiftRight)),
    ("==", Intrinsic::Prim(Prim::Eq)),
    ("/=", Intrinsic::Prim(Prim::Ne)),
    ("<", Intrinsic::Prim(Prim::Lt)),
    ("<=", Intrinsic::Prim(Prim::Le)),
    (">", Intrinsic::Prim(Prim::Gt)),
    (">=", Intrinsic::Prim(Prim::Ge)),
    ("asChar", Intrinsic::Prim(Prim::Chr)),
    ("tagOf", Intrinsic::Prim(Prim::Tag)),
    ("slot0", Intrinsic::Prim(Prim::Slot(0))),
    ("slot1", Intrinsic::Prim(Prim::Slot(1))),
    ("slot2", Intrinsic::Prim(Prim::Slot(2))),
    ("slot3", Intrinsic::Prim(Prim::Slot(3))),
    ("load", Intrinsic::Prim(Prim::Load)),
    ("loadInput", Intrinsic::Prim(Prim::Input)),
    ("store", Intrinsic::Prim(Prim::Store)),
    ("newCell", Intrinsic::Prim(Prim::NewCell)),
    ("readCell", Intrinsic::Prim(Prim::ReadCell)),
    ("writeCell", Intrinsic::Prim(Prim::WriteCell)),
    ("consolePort", Intrinsic::Int(CONSOLE_PORT)),
    ("messagePort", Intrinsic::Int(MESSAGE_PORT)),
    ("intTag", Intrinsic::Int(Prim::INTEGER_TAG)),
    ("charTag", Intrinsic::Int(Prim::CHARACTER_TAG)),
    ("functionTag", Intrinsic::Int(Prim::FUNCTION_TAG)),
    ("nilTag", Intrinsic::Int(Con::NIL.0 as i64)),
    ("consTag", Intrinsic::Int(Con::CONS.0 as i64)),
    ("$", Intrinsic::Apply),
    (".", Intrinsic::Compose),
    ("&&", Intrinsic::And),
    ("||", Intrinsic::Or),
    ("seq", Intrinsic::Seq),
    ("otherwise", Intrinsic::Otherwise),
    ("error", Intrinsic::Error),
    ("undefined", Intrinsic::Undefined),
    ("typeError", Intrinsic::TypeError),
    ("intWidth", Intrinsic::IntWidth),
    ("minBound", Intrinsic::MinBound),
    ("maxBound", Intrinsic::MaxBound),
];

impl Intrinsic {
    pub fn is_bound(self) -> bool {
        matches!(self, Intrinsic::MinBound | Intrinsic::MaxBound)
    }

    fn arity(self) -> usize {
        use Intrinsic::*;
        match self {
            Prim(prim) => prim.arity(),
            Int(_) | Otherwise | Undefined | TypeError | IntWidth | MinBound | MaxBound => 0,
            Error => 1,
            Apply | And | Or | Seq => 2,
            Compose => 3,
        }
    }
}

impl Lowering<'_> {
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, args: Vec<Expr>, site: Site) -> Expr {
        self.saturate(intrinsic.arity(), args, site, |this, args| {
            this.expand(intrinsic, args, site)
        })
    }

    fn expand(&mut self, intrinsic: Intrinsic, args: Vec<Expr>, site: Site) -> Expr {
        let mut args = args.into_iter();
        let mut next = || args.next().expect("the call is saturated");
        let least = i64::MIN >> (64 - self.config.int_width);
        match intrinsic {
            Intrinsic::Prim(prim @ (Prim::Eq | Prim::Ne)) => {
                self.equality(prim, next(), next(), site)
            }
            Intrinsic::Prim(prim) => Kind::Prim(prim, args.collect()).at(site),
            Intrinsic::Int(value) => int(value, site),
            Intrinsic::Apply => apply(next(), vec![next()], site),
            Intrinsic::Compose => apply(next(), vec![apply(next(), vec![next()], site)], site),
            Intrinsic::And => self.branch(next(), next(), constant(Con::FALSE, site), site),
            Intrinsic::Or => self.branch(next(), constant(Con::TRUE, site), next(), site),
            Intrinsic::Seq => self.seq(next(), next()),
            Intrinsic::Otherwise => constant(Con::TRUE, site),
            Intrinsic::Error => self.error(next(), site),
            Intrinsic::Undefined => self.error_saying("undefined", site),
            Intrinsic::TypeError => fail(Failure::Type, site),
            Intrinsic::IntWidth => int(self.config.int_width.into(), site),
            Intrinsic::MinBound => int(least, site),
            Intrinsic::MaxBound => int(!least, site),
        }
    }

    /// A comparison with a declared constructor that has no fields is a `case`.
    fn equality(&mut self, prim: Prim, left: Expr, right: Expr, site: Site) -> Expr {
        match right.kind {
            Kind::Con(con, ref fields)
                if fields.is_empty() && self.types.siblings(con).len() > 1 =>
            {
                test_constructor(self.fresh("_"), prim, left, con, site)
            }
            _ => Kind::Prim(prim, vec![left, right]).at(site),
        }
    }

    fn error(&mut self, message: Expr, site: Site) -> Expr {
        let stored = self.call_library("storeMessage", vec![message], site);
        self.seq(stored, fail(Failure::Error, site))
    }

    pub fn error_saying(&mut self, message: &str, site: Site) -> Expr {
        let message = self.text(message, site);
        self.error(message, site)
    }
}
