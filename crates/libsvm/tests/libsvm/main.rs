//! The library and the three tools, against LIBSVM's own tools and their recorded outputs.

mod datasets;
mod export;
mod files;
mod invalid_input;
mod printf;
mod sandbox;
mod scaling;
mod training;
