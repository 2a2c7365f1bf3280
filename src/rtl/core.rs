//! The core's Verilog: the modules in `templates/core`, with one configuration's constants.

use std::collections::BTreeMap;
use std::fmt::Debug;

use heck::ToShoutySnakeCase;
use serde_json::{Value, json};
use strum::VariantArray;

use super::{Files, RenderError, render};
use crate::machine::{
    ALLOCS, ALUS, BUS_ADDRESS_BITS, BUS_LENGTH_BITS, BUS_WIDTH, Config, Encoding, Expect, FIELDS,
    Fault, FaultKind, Field, Kind, LITERALS, Layout, Mode, Op, Overflow, PACE, Phase, QUEUE_BUSY,
    REGISTERS, STARVED, STOCKED, Shape, Store, Trace, index_bits,
};

/// Each module comes before those that it instantiates.
const MODULES: [&str; 27] = [
    "core",
    "reducer",
    "code",
    "hand",
    "datapath",
    "crossbar",
    "alu",
    "compare",
    "equality",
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
    "store",
    "sliced_ram",
    "ram",
    "mux",
];

/// What an external heap adds.
const EXTERNAL: [&str; 4] = ["pager", "freeze", "miss", "held_reply"];

/// The name and text of each file.
pub fn files(config: &Config) -> Result<Files, RenderError> {
    let constants = constants(config);
    let file = |module| {
        let name = format!("redgen_{module}.v");
        render(&format!("core/{name}.tera"), &constants).map(|text| (name, text))
    };
    MODULES.into_iter().chain(config.external.iter().flat_map(|_| EXTERNAL)).map(file).collect()
}

/// What a template needs to know to instantiate the core: the widths of its ports.
pub(crate) fn ports(config: &Config) -> Value {
    json!({
        "int_width": config.int_width,
        "external": config.external.is_some(),
        "code_bits": config.code_bits(),
        "template_bits": Encoding::new(*config).template.width,
        "trace_bits": Trace::new(config).layout.width,
        "bus": bus(),
    })
}

/// The widths of the memory bus.
pub(super) fn bus() -> Value {
    json!({ "data": BUS_WIDTH, "address": BUS_ADDRESS_BITS, "length": BUS_LENGTH_BITS })
}

fn constants(config: &Config) -> Value {
    let encoding = Encoding::new(*config);
    let continuation = &encoding.continuation;
    let stores = config.stores();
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
        "node": encoding.node_bits(),
        "template": encoding.template.width,
        "body": field(&encoding.template, "transfer").offset,
        "literal": field(&encoding.template, "literal0").width - 2,
        "saved_bits": field(&encoding.template, "saved").width,
        "then": continuation.width,
        "then_bits": field(continuation, "bits").width,
        "frame": stores[Store::Frames as usize].width,
        "frame_index": index_bits(config.frames()),
        "depth": config.depth_bits(),
        "queue_index": index_bits(2 * QUEUE_BUSY),
        "pace": index_bits(PACE),
        "patience": index_bits(config.patience()),
        "trace": Trace::new(config).layout.width,
        "t": slices(&encoding.template),
        "c": slices(continuation),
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
        "sizes": config.sizes(),
        "level": index_bits(config.sizes().len() as u32).max(1),
        "marks": config.marks_per_entry(),
        "stocked": STOCKED,
        "starved": STARVED,
        "speculation": config.speculation as u8,
        "trap": (config.overflow == Overflow::Trap) as u8,
    });
    let numbers = json!({
        "kind": by_name(|it: Kind| it as u8),
        "op": by_name(|it: Op| it as u8),
        "mode": by_name(|it: Mode| it as u8),
        "expect": by_name(|it: Expect| it as u8),
        "fault": by_name(|it: FaultKind| it as u8),
        "phase": by_name(|it: Phase| it as u8),
        "header": Encoding::HEADERS.into_iter().zip(0..).collect::<BTreeMap<_, u8>>(),
        "transfer": Encoding::TRANSFERS.into_iter().zip(0..).collect::<BTreeMap<_, u8>>(),
        "unit": { "TABLE": Fault::TABLE, "TEMPLATE": Fault::TEMPLATE },
    });
    [widths, sizes, numbers, paging(config)]
        .iter()
        .filter_map(Value::as_object)
        .flatten()
        .map(|(key, value)| (key, value.clone()))
        .collect()
}

/// The stores, and the two words by which the pager and their caches talk. An answer is the OR of
/// all the caches' own. Without an external heap, each word is a single bit that nothing reads.
fn paging(config: &Config) -> Value {
    let stores = config.stores();
    let caches = Store::Frames.first_cache() as u32 + 1;
    let most = |size: fn(&Shape) -> u32| stores.iter().map(size).max().unwrap_or(0);
    let (words, entry) = (most(|it| it.length), most(|it| index_bits(it.depth)));
    let line = index_bits(config.most_lines());
    let (mut order, mut answer) = (Layout::default(), Layout::default());
    order.field("chosen", caches);
    for stage in ["clear", "idle", "look", "fill", "again"] {
        order.field(stage, 1);
    }
    order.field("line", line);
    order.field("data", words * BUS_WIDTH);
    answer.field("misses", caches);
    answer.field("reads", 1);
    answer.field("writes", 1);
    answer.field("wanted", entry);
    answer.field("evicted", entry);
    answer.field("base", BUS_ADDRESS_BITS);
    answer.field("length", BUS_LENGTH_BITS);
    answer.field("data", words * BUS_WIDTH);
    let describe = |store: Store| {
        let shape = stores[store as usize];
        json!({ "cache": store.first_cache(), "lines": shape.lines, "base": shape.base })
    };
    let external = config.external.is_some();
    json!({
        "external": external,
        "store": by_name(describe),
        "caches": caches,
        "entry": entry,
        "line": line,
        "words": words,
        "bus": bus(),
        "order": if external { order.width } else { 1 },
        "answer": if external { answer.width } else { 1 },
        "o": slices(&order),
        "a": slices(&answer),
    })
}

/// A fact about each variant, by its name as a Verilog constant.
fn by_name<T: VariantArray + Copy + Debug, U>(fact: impl Fn(T) -> U) -> BTreeMap<String, U> {
    T::VARIANTS.iter().map(|&it| (format!("{it:?}").to_shouty_snake_case(), fact(it))).collect()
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
