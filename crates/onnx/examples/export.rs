//! Converts a model file to ONNX: `cargo run --example export -- model.json model.onnx`.

use widemargin::Model;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [model_path, output_path] = &arguments[..] else {
        return Err("usage: export MODEL OUTPUT".into());
    };
    let contents = widemargin_onnx::export_model(&Model::load(model_path)?)?;
    Ok(widemargin::io::write_atomically(output_path, contents)?)
}
