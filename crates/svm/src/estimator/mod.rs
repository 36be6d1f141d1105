//! The estimators: one builder, whose type parameters determine the available options.

mod builder;
mod fit;
mod formulations;
pub mod kind;

pub use builder::Svm;
pub use formulations::{NuSvc, NuSvr, OneClass, Svc, Svr};
