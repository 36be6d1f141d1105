//! Describes a LIBSVM model and, given a data file, predicts its rows.
//!
//! `cargo run -p widemargin-libsvm --example inspect -- MODEL [DATA]`

use std::error::Error;

use widemargin_libsvm::{Model, Reader};

fn main() -> Result<(), Box<dyn Error>> {
    let mut paths = std::env::args_os().skip(1);
    let model = Model::load(paths.next().ok_or("usage: inspect MODEL [DATA]")?)?;
    let expansion = model.machine();
    println!("{} with the kernel {:?}", model.svm_type(), expansion.kernel());
    println!("{} support vectors, labels {:?}", expansion.support_vectors().len(), model.labels());
    if let Some(data) = paths.next() {
        println!("{:?}", model.predict(&Reader::open(data)?.read()?.rows)?);
    }
    Ok(())
}
