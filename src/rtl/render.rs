//! Fills in the embedded `templates/` and `testbenches/` folders with Tera.
//!
//! Verilog needs `{{`, so expressions are `<{ }>`, blocks `<% %>` and comments `<# #>`.
//! A block or comment that is alone on its line leaves no line behind.

use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use serde::Serialize;
use serde_json::Value;
use tera::{Context, Delimiters, Tera};

static FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates");
static TESTBENCHES: Dir = include_dir!("$CARGO_MANIFEST_DIR/testbenches");
static ENGINE: LazyLock<Result<Tera, RenderError>> = LazyLock::new(|| Ok(engine()?));

/// A mistake in one of redgen's own templates.
#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot render a built-in template: {0}")]
pub struct RenderError(String);

impl From<tera::Error> for RenderError {
    fn from(error: tera::Error) -> Self {
        RenderError(error.to_string())
    }
}

/// Renders the file at `path` under either folder, such as `core/redgen_core.v.tera`.
pub(crate) fn render(path: &str, context: &impl Serialize) -> Result<String, RenderError> {
    let engine = ENGINE.as_ref().map_err(Clone::clone)?;
    Ok(engine.render(path, &Context::from_serialize(context)?)?)
}

/// The file `name`, from its template in `folder`.
pub(super) fn fill(
    folder: &str,
    name: &str,
    context: &Value,
) -> Result<(String, String), RenderError> {
    Ok((name.into(), render(&format!("{folder}/{name}.tera"), context)?))
}

/// Adds the variables in `more` to a template's context.
pub(crate) fn merge(context: &mut Value, more: Value) {
    if let (Value::Object(context), Value::Object(more)) = (context, more) {
        context.extend(more);
    }
}

fn engine() -> tera::TeraResult<Tera> {
    let mut tera = Tera::new();
    tera.set_delimiters(Delimiters {
        block_start: "<%".into(),
        block_end: "%>".into(),
        variable_start: "<{".into(),
        variable_end: "}>".into(),
        comment_start: "<#".into(),
        comment_end: "#>".into(),
    })?;
    let files = TESTBENCHES.files().chain(FOLDER.dirs().flat_map(Dir::files));
    tera.add_raw_templates(files.filter_map(|file| {
        let text = file.contents_utf8()?.split_inclusive('\n').map(hide_lone_tag);
        Some((file.path().to_str()?, text.collect::<String>()))
    }))?;
    Ok(tera)
}

/// Moves the line break into the tag, so that Tera's errors still give the right line.
fn hide_lone_tag(line: &str) -> String {
    for (open, close) in [("<%", "%>"), ("<#", "#>")] {
        let inside = line.trim().strip_prefix(open).and_then(|rest| rest.strip_suffix(close));
        if let Some(inside) = inside.filter(|text| !text.contains(close) && !text.ends_with('-')) {
            return format!("{open}{inside}\n{close}");
        }
    }
    line.to_owned()
}
