//! Tests of the perceptron's public interface.

mod datasets;
mod invalid_input;
mod oracle;
mod stopping;
mod streams;
mod update_rule;
mod variants;
