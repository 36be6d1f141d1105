//! Refusals and determinism. The Python package's tests run the graphs in ONNX Runtime.

use std::sync::Arc;

use serde_json::json;
use widemargin::svm::{KernelFunction, Row};
use widemargin::{Kernel, Model, Pipeline};
use widemargin_onnx::{ExportError, export_model};

#[derive(Debug)]
struct DotProduct;

impl KernelFunction for DotProduct {
    fn value(&self, left: Row, right: Row) -> f64 {
        left.dot(right)
    }
}

fn fit_model(kernel: Kernel) -> Model {
    let rows: Vec<[f64; 1]> = (0..20).map(|row| [f64::from(row)]).collect();
    let labels: Vec<bool> = rows.iter().map(|&[value]| value < 10.0).collect();
    Pipeline::new().kernel(kernel).c(1.0).fit(&rows, &labels).unwrap()
}

fn attach_column(model: Model, role: serde_json::Value) -> Model {
    let fields = json!([{"name": "review", "role": role}]);
    let schema = json!({"version": 2, "has_header": true, "fields": fields});
    model.with_schema(serde_json::from_value(schema).unwrap()).unwrap()
}

#[test]
fn saved_and_loaded_model_exports_the_same_bytes() {
    let levels = json!({"exact": false, "values": [{"label": "late"}]});
    let role = json!({"category": {"levels": levels, "missing": "unseen"}});
    let model = attach_column(fit_model(Kernel::Linear), role);
    let loaded = Model::from_json(&model.to_json().unwrap()).unwrap();
    assert_eq!(export_model(&loaded).unwrap(), export_model(&model).unwrap());
}

#[test]
fn free_text_is_rejected_with_its_column_name() {
    let role = json!({"text": {"terms": ["late"], "idf": [1.0]}});
    let error = export_model(&attach_column(fit_model(Kernel::Linear), role)).unwrap_err();
    assert!(matches!(error, ExportError::FreeText { column } if column == "review"));
}

#[test]
fn custom_kernel_is_rejected() {
    let error = export_model(&fit_model(Kernel::Custom(Arc::new(DotProduct)))).unwrap_err();
    assert_eq!(error.to_string(), "ONNX cannot express a custom kernel");
}
