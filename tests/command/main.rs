//! Black-box tests of the `widemargin` command.
#![cfg(unix)]

mod assertions;
mod datasets;
mod decisions;
mod doc_examples;
mod errors;
mod files;
mod fit;
mod inspect;
mod leakage;
mod libsvm;
mod model_compatibility;
mod onnx;
mod parsing;
mod predict;
mod pruning;
mod report;
mod sandbox;
mod scores;
mod signals;
mod terminal;
