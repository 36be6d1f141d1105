//! Tests of the public interface.

mod asynchronous;
mod axes;
mod classic;
mod constraints;
mod determinism;
mod errors;
mod linear_constraints;
mod pareto;
mod problems;
mod quality;
mod termination;
