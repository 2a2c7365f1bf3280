//! Core as text for people.

use std::fmt;

use rustc_hash::FxHashMap;

use super::{Case, Expr, Failure, Global, Kind, Prim, Program, Var, deep};

/// Indentation stops growing here, so that the text stays linear in the size of the program.
const MAX_INDENT: usize = 40;

/// Shows the definitions that `main` can reach.
impl fmt::Display for Program {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut globals = self.reachable();
        globals.sort();
        let texts: Vec<_> = globals.into_iter().map(|global| self.show(global)).collect();
        out.write_str(&texts.join("\n"))
    }
}

impl Program {
    /// One definition, ending in a newline.
    pub(super) fn show(&self, global: Global) -> String {
        Printer::new(self).definition(global)
    }
}

impl fmt::Display for Prim {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Prim::Add => "+",
            Prim::Sub => "-",
            Prim::Mul => "*",
            Prim::Eq => "==",
            Prim::Ne => "/=",
            Prim::Lt => "<",
            Prim::Le => "<=",
            Prim::Gt => ">",
            Prim::Ge => ">=",
            Prim::Slot(slot) => return write!(out, "slot{slot}#"),
            named => return write!(out, "{}#", format!("{named:?}").to_lowercase()),
        })
    }
}

/// Lays out one definition.
pub struct Printer<'a> {
    program: &'a Program,
    /// Shows `case a + b of n -> f n y` as `(+') a b f y`.
    continuations: bool,
    text: String,
    indent: usize,
    uses: FxHashMap<Var, usize>,
    names: FxHashMap<Var, String>,
    namesakes: FxHashMap<&'a str, usize>,
}

impl<'a> Printer<'a> {
    pub fn new(program: &'a Program) -> Self {
        Printer {
            program,
            continuations: false,
            text: String::new(),
            indent: 0,
            uses: FxHashMap::default(),
            names: FxHashMap::default(),
            namesakes: FxHashMap::default(),
        }
    }

    /// Shows a primitive whose result is named as one that is given its continuation.
    pub fn with_continuations(self) -> Self {
        Printer { continuations: true, ..self }
    }

    pub fn definition(mut self, global: Global) -> String {
        let definition = &self.program[global];
        definition.body.walk(&mut |expr| {
            if let Kind::Var(var) | Kind::Jump(var, _) = expr.kind {
                *self.uses.entry(var).or_default() += 1;
            }
        });
        self.global(global);
        self.binders(&definition.params);
        self.put(" =");
        self.body(&definition.body);
        self.text + "\n"
    }

    fn put(&mut self, text: &str) {
        self.text.push_str(text);
    }

    fn newline(&mut self) {
        self.text.push('\n');
        self.text.push_str(&"  ".repeat(self.indent.min(MAX_INDENT)));
    }

    fn indented(&mut self, write: impl FnOnce(&mut Self)) {
        self.indent += 1;
        write(self);
        self.indent -= 1;
    }

    fn global(&mut self, global: Global) {
        let name = &self.program[global].name;
        if name.starts_with(|first: char| first.is_alphabetic() || first == '_') {
            self.put(name);
        } else {
            self.put(&format!("({name})"));
        }
    }

    /// Namesakes are numbered within the definition, so an edit elsewhere changes nothing here.
    fn var(&mut self, var: Var) {
        if !self.uses.contains_key(&var) {
            return self.put("_");
        }
        let name = self.names.entry(var).or_insert_with(|| {
            let source = self.program.variables.get(var.0 as usize).map_or("?", |name| name);
            let source = if source == "_" { "v" } else { source };
            let count = self.namesakes.entry(source).or_default();
            *count += 1;
            if *count == 1 { source.to_string() } else { format!("{source}.{count}") }
        });
        self.text.push_str(name);
    }

    fn binders(&mut self, vars: &[Var]) {
        for &var in vars {
            self.put(" ");
            self.var(var);
        }
    }

    /// What follows `=` or `->`.
    fn body(&mut self, expr: &Expr) {
        let tall = match &expr.kind {
            Kind::Case(case) => self.continued(case).is_none(),
            kind => matches!(kind, Kind::Let(..) | Kind::LetRec(..) | Kind::Join(_)),
        };
        self.indented(|this| {
            if tall {
                this.newline()
            } else {
                this.put(" ")
            }
            this.expr(expr);
        });
    }

    fn operand(&mut self, expr: &Expr) {
        if expr.is_atom() && !matches!(expr.kind, Kind::Int(..0)) {
            return self.expr(expr);
        }
        self.put("(");
        self.indented(|this| this.expr(expr));
        self.put(")");
    }

    fn operands(&mut self, exprs: &[Expr]) {
        for expr in exprs {
            self.put(" ");
            self.operand(expr);
        }
    }

    fn binding(&mut self, keyword: &str, var: Var, params: &[Var], bound: &Expr) {
        self.put(keyword);
        self.binders(&[var]);
        self.binders(params);
        self.put(" =");
        self.body(bound);
        self.newline();
    }

    fn expr(&mut self, expr: &Expr) {
        deep(|| match &expr.kind {
            Kind::Var(var) => self.var(*var),
            Kind::Global(global) => self.global(*global),
            Kind::Int(value) => self.put(&value.to_string()),
            Kind::Char(code) => match char::from_u32(*code) {
                Some(char) => self.put(&format!("{char:?}")),
                None => self.put(&format!("'\\{code}'")),
            },
            Kind::Con(con, fields) => {
                self.put(&self.program.constructors[*con].name);
                self.operands(fields);
            }
            Kind::Prim(prim, operands) => match (prim.to_string(), &operands[..]) {
                (symbol, [left, right]) if !symbol.ends_with('#') => {
                    self.operand(left);
                    self.put(&format!(" {symbol} "));
                    self.operand(right);
                }
                (name, _) => {
                    self.put(&name);
                    self.operands(operands);
                }
            },
            Kind::App(head, args) => {
                self.operand(head);
                self.operands(args);
            }
            Kind::Lam(params, body) => {
                self.put("\\");
                self.var(params[0]);
                self.binders(&params[1..]);
                self.put(" ->");
                self.body(body);
            }
            Kind::Let(var, bound, body) => {
                self.binding("let", *var, &[], bound);
                self.expr(body);
            }
            Kind::LetRec(bindings, body) => {
                for (index, (var, bound)) in bindings.iter().enumerate() {
                    self.binding(if index == 0 { "letrec" } else { "and" }, *var, &[], bound);
                }
                self.expr(body);
            }
            Kind::Case(case) => self.case(case),
            Kind::Join(join) => {
                self.binding("join", join.label, &join.params, &join.body);
                self.expr(&join.scope);
            }
            Kind::Jump(label, args) => {
                self.put("jump ");
                self.var(*label);
                self.operands(args);
            }
            Kind::Fail(Failure::Match) => self.put("fail match"),
            Kind::Fail(Failure::Type) => self.put("fail type"),
            Kind::Fail(Failure::Error) => self.put("fail error"),
        })
    }

    fn case(&mut self, case: &Case) {
        if let Some((prim, operands, rest)) = self.continued(case) {
            self.put(&format!("({prim}')"));
            self.operands(operands);
            return self.continuation(case.binder, rest);
        }
        if let ([], Some(rest)) = (&case.alts[..], &case.default) {
            self.put("let !");
            self.var(case.binder);
            self.put(" =");
            self.body(&case.scrutinee);
            self.newline();
            return self.expr(rest);
        }
        self.put("case ");
        self.indented(|this| this.expr(&case.scrutinee));
        self.put(" of");
        if self.uses.contains_key(&case.binder) {
            self.binders(&[case.binder]);
        }
        self.indented(|this| {
            for alt in &case.alts {
                this.newline();
                this.put(&this.program.constructors[alt.con].name);
                this.binders(&alt.fields);
                this.put(" ->");
                this.body(&alt.body);
            }
            if let Some(default) = &case.default {
                this.newline();
                this.put("_ ->");
                this.body(default);
            }
        });
    }

    /// The primitive, its operands and what follows, if `case` is to be shown in that style.
    fn continued<'e>(&self, case: &'e Case) -> Option<(Prim, &'e [Expr], &'e Expr)> {
        match (&case.scrutinee.kind, &case.default) {
            (Kind::Prim(prim, operands), Some(rest))
                if self.continuations && case.alts.is_empty() =>
            {
                Some((*prim, operands, rest))
            }
            _ => None,
        }
    }

    fn continuation(&mut self, result: Var, rest: &Expr) {
        if let Kind::App(head, args) = &rest.kind
            && args[0].kind == Kind::Var(result)
            && self.uses[&result] == 1
        {
            self.operands(std::slice::from_ref(head));
            return self.operands(&args[1..]);
        }
        self.put(" (\\");
        self.var(result);
        self.put(" ->");
        self.body(rest);
        self.put(")");
    }
}
