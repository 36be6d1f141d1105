//! The description and the scores of a LIBSVM model.

use anyhow::{bail, ensure};
use serde_json::{Value as Json, json};
use widemargin::data::Classes;
use widemargin::data::table::{Location, MAX_CLASSES, TableError, TableErrorKind, Value};
use widemargin::io::Batches;
use widemargin::{Metric, Predictions};
use widemargin_libsvm::Model;

use super::estimator::describe_kernel;
use super::numbers::{format_count, format_number, format_quantity};
use super::{Block, Scores, format_list};
use crate::predictor::predict_libsvm;

pub(crate) fn build_blocks(model: &Model) -> Vec<Block> {
    let kernel = describe_kernel(model.machine());
    let support_vectors =
        format_quantity(model.machine().support_vectors().len(), "support vector");
    let calibration = if model.has_probabilities() { ", with probabilities" } else { "" };
    let description = format!("{kernel}, {support_vectors}{calibration}");
    let mut fields = vec![("Model", format!("LIBSVM {}, {description}", model.svm_type()))];
    if let Some(gamma) = model.machine().kernel().gamma() {
        fields.push(("Hyperparameters", format!("γ = {}", format_number(gamma))));
    }
    let max_index = format_count(get_max_feature_index(model));
    fields.push(("Features", format!("indices up to {max_index}")));
    if !model.labels().is_empty() {
        fields.push(("Labels", format_list(model.labels().iter())));
    }
    vec![Block::Fields(fields)]
}

pub(crate) fn build_json(model: &Model) -> Json {
    let expansion = model.machine();
    let labels = Some(model.labels()).filter(|labels| !labels.is_empty());
    json!({
        "learner": "libsvm",
        "svm_type": model.svm_type().to_string(),
        "kernel": expansion.kernel().name(),
        "gamma": expansion.kernel().gamma(),
        "features": get_max_feature_index(model),
        "classes": labels.map(<[_]>::len),
        "labels": labels,
        "support_vectors": expansion.support_vectors().len(),
        "probabilities": model.has_probabilities(),
    })
}

fn get_max_feature_index(model: &Model) -> usize {
    model.machine().support_vectors().features().saturating_sub(1)
}

pub(crate) fn compute_scores(model: &Model, batches: Batches) -> anyhow::Result<Scores> {
    let location = Location::file(batches.source());
    let mut targets = Vec::new();
    let mut predictions = Vec::new();
    for table in batches {
        let table = table?;
        predictions.extend(predict_libsvm(model, &table)?.swap_remove(0));
        for row in 0..table.len() {
            let Value::Number(target) = table.value(row, 0) else {
                bail!("{}: the row has no label", location.line(table.line(row)));
            };
            targets.push(target);
        }
    }
    let row_count = targets.len();
    ensure!(row_count > 0, TableError::new(location, TableErrorKind::NoTargets));
    if model.svm_type().is_regression() {
        let evaluation = Predictions::from_values(targets, predictions)?.evaluate(Metric::R2)?;
        return Ok(evaluation.into());
    }

    let (classes, class_indices) = Classes::encode(&[targets, predictions].concat())?;
    if classes.len() > MAX_CLASSES {
        bail!(TableError::new(location, TableErrorKind::TooManyClasses { classes: classes.len() }));
    }
    let (true_classes, predicted_classes) = class_indices.split_at(row_count);
    let labels = classes.labels().iter().map(f64::to_string).collect();
    let predictions =
        Predictions::from_classes(labels, true_classes.into(), predicted_classes.into())?;
    Ok(predictions.evaluate(Metric::Accuracy)?.into())
}
