//! Flag groups, one per `--help` heading. Each declares its flags and applies them to a builder.

mod columns;
mod kernel;
mod model;
mod outputs;
mod perceptron;
mod pipeline;
mod pruning;
mod reading;
mod scoring;
mod search;
mod validation;
pub(crate) mod values;

pub(crate) use columns::ColumnFlags;
pub(crate) use outputs::{check_outputs, check_plain_text};
pub(crate) use pipeline::PipelineFlags;
pub(crate) use pruning::PrunerFlags;
pub(crate) use reading::{ReadFlags, read_test_dataset};

/// Calls the builder's setter for each value that is `Some`, so that defaults stay in the library.
macro_rules! set_if_some {
    ($builder:ident: $($setter:ident($option:expr)),+ $(,)?) => {$(
        if let Some(value) = $option {
            $builder = $builder.$setter(value);
        }
    )+};
}
use set_if_some;
