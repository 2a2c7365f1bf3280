//! Fields with names: selection, construction and update.

use super::context::Lowering;
use super::definitions::Form;
use super::names::Meaning;
use crate::diagnostic::Problem;
use crate::ir::build::{case, fail, lambda, lets, var, vars};
use crate::ir::{Alt, Con, Expr, Failure, Site};
use crate::syntax::ast::{self, Name};

impl<'a> Lowering<'a> {
    fn labels(&self, con: Con) -> impl Iterator<Item = &'a str> + use<'a> {
        self.types.fields(con).iter().filter_map(|field| Some(&*field.label.as_ref()?.text))
    }

    pub fn position(&self, con: Con, label: &str) -> Option<usize> {
        self.labels(con).position(|other| other == label)
    }

    /// What is given for each field of `con`, in the order of its declaration.
    pub fn place_fields<T>(
        &self,
        con: Con,
        name: &Name,
        given: &'a [(Name, T)],
    ) -> Result<Vec<Option<&'a T>>, Problem> {
        if self.types.is_undeclared(con) {
            return Err(Problem::new(
                name.span,
                format!("`{name}` needs a `data` declaration to have fields"),
            ));
        }
        let mut placed = vec![None; self.types.fields(con).len()];
        for (label, value) in given {
            let index = self.position(con, &label.text).ok_or_else(|| {
                let problem = Problem::new(label.span, format!("`{name}` has no field `{label}`"));
                problem.suggest(&label.text, self.labels(con))
            })?;
            if placed[index].replace(value).is_some() {
                return Err(Problem::new(
                    label.span,
                    format!("the field `{label}` is given twice"),
                ));
            }
        }
        Ok(placed)
    }

    /// The function that selects `label` from a value of the type of `member`.
    pub fn selector(&mut self, member: Con, label: &str, site: Site) -> Expr {
        let record = self.fresh("record");
        let body =
            self.open_record(var(record, site), member, &[label], site, |this, con, mut fields| {
                fields.swap_remove(this.position(con, label).expect("only its owners are opened"))
            });
        lambda(vec![record], body, site)
    }

    pub fn construct_record(
        &mut self,
        name: &'a Name,
        given: &'a [(Name, ast::Expr)],
        site: Site,
    ) -> Result<Expr, Problem> {
        let con = self.constructor(name)?;
        let mut fields = Vec::new();
        for (given, declared) in
            self.place_fields(con, name, given)?.into_iter().zip(self.types.fields(con))
        {
            let label = declared.label.as_ref().map_or("_", |label| &label.text);
            fields.push(match given {
                Some(value) => self.expr(value),
                None if declared.strict => {
                    return Err(Problem::new(
                        name.span,
                        format!("the strict field `{label}` is missing"),
                    ));
                }
                None => self.error_saying(&format!("missing field {label}"), site),
            });
        }
        Ok(self.deeper(fields.len(), name.span, |this| this.construct(con, fields, site)))
    }

    pub fn update_record(
        &mut self,
        record: &'a ast::Expr,
        given: &'a [(Name, ast::Expr)],
        site: Site,
    ) -> Result<Expr, Problem> {
        let owners =
            given.iter().map(|(label, _)| self.owner(label)).collect::<Result<Vec<_>, _>>()?;
        let labels: Vec<_> = given.iter().map(|(label, _)| &*label.text).collect();
        let Some(con) = self.types.siblings(owners[0]).find(|&con| self.has_all(con, &labels))
        else {
            return Err(Problem::new(given[0].0.span, "no constructor has all of these fields"));
        };
        self.place_fields(con, &given[0].0, given)?;
        Ok(self.deeper(self.types.fields(con).len(), record.span, |this| {
            let (record, mut shared) = (this.expr(record), Vec::new());
            let mut values = Vec::new();
            for (_, value) in given {
                let value = this.expr(value);
                values.push(this.share(value, &mut shared));
            }
            let updated = this.open_record(record, con, &labels, site, |this, con, mut fields| {
                for (label, value) in labels.iter().zip(&values) {
                    fields[this.position(con, label).expect("only its owners are opened")] =
                        value.clone();
                }
                this.construct(con, fields, site)
            });
            lets(shared, updated)
        }))
    }

    /// A constructor that has the field `label`.
    fn owner(&mut self, label: &'a Name) -> Result<Con, Problem> {
        if let Meaning::Global(global) = self.meaning(label)?
            && let Form::Field(con) = self.declared[global.0 as usize].form
        {
            return Ok(con);
        }
        Err(Problem::new(label.span, format!("`{label}` is not a field")))
    }

    fn has_all(&self, con: Con, labels: &[&str]) -> bool {
        labels.iter().all(|label| self.position(con, label).is_some())
    }

    /// Gives `body` the fields of `record`, for each sibling of `member` that has all of `labels`.
    fn open_record(
        &mut self,
        record: Expr,
        member: Con,
        labels: &[&str],
        site: Site,
        mut body: impl FnMut(&mut Self, Con, Vec<Expr>) -> Expr,
    ) -> Expr {
        if self.types.is_erased(member) {
            return body(self, member, vec![record]);
        }
        let mut alts = Vec::new();
        for con in self.types.siblings(member) {
            if self.has_all(con, labels) {
                let fields: Vec<_> = self.labels(con).map(|label| self.fresh(label)).collect();
                alts.push(Alt { con, body: body(self, con, vars(&fields, site)), fields });
            }
        }
        case(record, self.fresh("_"), alts, Some(fail(Failure::Match, site)), site)
    }
}
