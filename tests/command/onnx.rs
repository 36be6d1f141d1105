//! `export --format onnx`.

use std::fs;

use widemargin::Model;

use crate::sandbox::Sandbox;

#[test]
fn export_writes_graph_or_names_what_it_cannot_express() {
    let sandbox = Sandbox::with_files([("m.onnx", "unrelated")]).link_directory("tests/models");
    sandbox.run_ok("cp tests/models/2/ensemble.json m.json && cp tests/models/2/text.json .");
    sandbox.assert_error("export m.json --format onnx", 1, "m.onnx: the file already exists");
    sandbox.assert_error("export m.json --format onnx --range r", 2, "requires --format libsvm");
    sandbox.assert_error("export text.json --format onnx", 1, "free text of column \"review\"");
    assert_eq!(sandbox.list_files(), ["m.json", "m.onnx", "tests", "text.json"]);

    sandbox.run_ok("widemargin export m.json --format onnx --output m.onnx");
    let model = Model::load(sandbox.get_path("m.json")).unwrap();
    let expected = widemargin_onnx::export_model(&model).unwrap();
    assert!(fs::read(sandbox.get_path("m.onnx")).unwrap() == expected);
}
