//! Compiles F-lite to Reduceron templates, and generates the Verilog of the core that runs them.

pub mod bitstream;
pub mod board;
pub mod codegen;
pub mod compile;
pub mod cosim;
pub mod devices;
pub mod diagnostic;
pub mod ir;
pub mod link;
pub mod lower;
pub mod machine;
pub mod opt;
pub mod place;
pub mod prelude;
pub mod profile;
pub mod rtl;
pub mod sim;
pub mod source;
pub mod staged;
pub mod syntax;
pub mod tools;
pub mod virtual_board;
