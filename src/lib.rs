//! Compiles F-lite to Reduceron templates, and generates the Verilog of the core that runs them.

pub mod codegen;
pub mod ir;
pub mod machine;
pub mod opt;
pub mod rtl;
pub mod sim;
