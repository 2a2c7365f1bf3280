//! The core's Verilog: the modules in `templates/core`, with one configuration's constants.

use std::collections::BTreeMap;
use std::fmt::Debug;

use heck::ToShoutySnakeCase;
use serde_json::{Value, json};
use strum::VariantArray;

use super::{RenderError, render};
use crate::machine::{
    ALLOCS, ALUS, Config, Encoding, Expect, FIELDS, Fault, FaultKind, Field, Kind, LITERALS,
    Layout, Mode, Op, Overflow, PACE, Phase, QUEUE_BUSY, REGISTERS, SAVED, STARVED, Trace,
    index_bits,
};

/// Each module comes before those that it instantiates.
const MODULES: [&str; 24] = [
    "core",
    "reducer",
    "code",
    "hand",
    "datapath",
    "crossbar",
    "alu",
    "slow",
    "divider",
    "transfer",
    "stack",
    "arrival",
    "faults",
    "heap",
    "bank",
    "collector",
    "phases",
    "marker",
    "shortcut",
    "queue",
    "lifo",
    "sliced_ram",
    "ram",
    "mux",
];

/// The name and text of each file.
pub fn files(config: &Config) -> Result<Vec<(String, String)>, RenderError> {
    let constants = constants(config);
    let file = |module| {
        let name = format!("redgen_{module}.v");
        render(&format!("core/{name}.tera"), &constants).map(|text| (name, text))
    };
    MODULES.into_iter().map(file).collect()
}

fn constants(config: &Config) -> Value {
    let encoding = Encoding::new(*config);
    let continuation = Encoding::continuation_layout(config);
    let (atom, address) = (encoding.atom_bits(), config.address_bits());
    let field = |layout: &Layout, name: &str| {
        layout.fields.iter().find(|(it, _)| it == name).expect("the layout has this field").1
    };
    let widths = json!({
        "int": config.int_width,
        "atom": atom,
        "address": address,
        "row": index_bits(config.rows()),
        "code": config.code_bits(),
        "node": encoding.header_bits() + FIELDS as u32 * atom,
        "template": encoding.template.width,
        "body": field(&encoding.template, "transfer").offset,
        "literal": field(&encoding.template, "literal0").width - 2,
        "saved_bits": field(&encoding.template, "saved").width,
        "then": continuation.width,
        "then_bits": field(&continuation, "bits").width,
        "frame": SAVED as u32 * atom + continuation.width + address + 1,
        "frame_index": index_bits(config.frames()),
        "depth": config.depth_bits(),
        "queue_index": index_bits(2 * QUEUE_BUSY),
        "pace": index_bits(PACE),
        "patience": index_bits(config.patience()),
        "trace": Trace::new(config).layout.width,
        "t": slices(&encoding.template),
        "c": slices(&continuation),
    });
    let sizes = json!({
        "templates": config.templates,
        "rows": config.rows(),
        "frames": config.frames(),
        "registers": REGISTERS,
        "fields": FIELDS,
        "literals": LITERALS,
        "allocs": ALLOCS,
        "alus": ALUS,
        "late": ALLOCS + ALUS,
        "trigger": config.trigger(),
        "reserve": config.reserve(),
        "starved": STARVED,
        "speculation": config.speculation as u8,
        "trap": (config.overflow == Overflow::Trap) as u8,
    });
    let numbers = json!({
        "kind": numbered(|it: Kind| it as u8),
        "op": numbered(|it: Op| it as u8),
        "mode": numbered(|it: Mode| it as u8),
        "expect": numbered(|it: Expect| it as u8),
        "fault": numbered(|it: FaultKind| it as u8),
        "phase": numbered(|it: Phase| it as u8),
        "header": Encoding::HEADERS.into_iter().zip(0..).collect::<BTreeMap<_, u8>>(),
        "transfer": Encoding::TRANSFERS.into_iter().zip(0..).collect::<BTreeMap<_, u8>>(),
        "unit": { "TABLE": Fault::TABLE, "TEMPLATE": Fault::TEMPLATE },
    });
    [widths, sizes, numbers]
        .iter()
        .filter_map(Value::as_object)
        .flatten()
        .map(|(key, value)| (key, value.clone()))
        .collect()
}

/// The number of each variant, by its name as a Verilog constant.
fn numbered<T: VariantArray + Copy + Debug>(number: fn(T) -> u8) -> BTreeMap<String, u8> {
    T::VARIANTS.iter().map(|&it| (format!("{it:?}").to_shouty_snake_case(), number(it))).collect()
}

/// The part-select of each field, and of each array of them as a whole.
fn slices(layout: &Layout) -> BTreeMap<&str, String> {
    let mut fields = BTreeMap::<&str, Field>::new();
    for (name, field) in &layout.fields {
        let array = name.trim_end_matches(char::is_numeric);
        fields.entry(array).and_modify(|whole| whole.width += field.width).or_insert(*field);
        fields.insert(name, *field);
    }
    let slice = |Field { offset, width }| format!("{offset}+:{width}");
    fields.into_iter().map(|(name, field)| (name, slice(field))).collect()
}
