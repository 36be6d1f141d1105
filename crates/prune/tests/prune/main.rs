//! Tests of the pruner's public interface.

mod boundary;
mod brute_force;
mod datasets;
mod density;
mod estimate;
mod invalid_input;
mod oracle;
