//! The crate through its public interface, against scalar `f64` arithmetic and LIBSVM.

mod classes;
mod format;
mod formulations;
mod gradients;
mod invalid_input;
mod invariance;
mod libsvm;
mod limits;
mod optimality;
mod oracle;
mod precision;
mod prediction;
mod samples;
