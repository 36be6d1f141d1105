//! The scores of every kind of estimator, and their mean over an ensemble.

mod classes;
mod kernel;
mod one_vs_one;
mod partition;
mod routing;

use widemargin::Model;
use widemargin::parts::{Estimator, Member, TargetScaler};
use widemargin::svm::KernelExpansion;
use widemargin::svm::linear::LinearModel;

use crate::graph::Tensor;
use crate::{ExportError, preprocess};
use classes::{expand_binary, expand_one_vs_rest};
use kernel::KernelFormula;
use one_vs_one::{OneVsOneLayout, OneVsOneSvm};

#[derive(Clone, Copy)]
pub(crate) struct Scores<'g> {
    /// Of shape [rows, classes], or [rows, 1] without classes.
    pub(crate) values: Tensor<'g>,
    /// The margins of a single one-vs-one SVM of three or more classes.
    pub(crate) margins: Option<Tensor<'g>>,
}

impl<'g> From<Tensor<'g>> for Scores<'g> {
    fn from(values: Tensor<'g>) -> Self {
        Self { values, margins: None }
    }
}

/// The mean of the members' scores.
pub(crate) fn compute_scores<'g>(
    model: &Model,
    features: Tensor<'g>,
) -> Result<Scores<'g>, ExportError> {
    let score_count = model.classes().map_or(1, |classes| classes.len());
    let members = model.members();
    let first = score_member(&members[0], features, score_count)?;
    if members.len() == 1 {
        return Ok(first);
    }
    let mut sums = first.values;
    for member in &members[1..] {
        sums = sums + score_member(member, features, score_count)?.values;
    }
    Ok((sums / members.len() as f64).into())
}

fn score_member<'g>(
    member: &Member,
    features: Tensor<'g>,
    score_count: usize,
) -> Result<Scores<'g>, ExportError> {
    let graph = features.graph;
    let rows = preprocess::transform(&member.preprocessor, features);
    let scores = match &member.estimator {
        Estimator::Partitioned(svm) => {
            partition::compute_scores(svm, &member.preprocessor, rows, score_count)?.into()
        }
        Estimator::LinearRegressor(model) => evaluate_linear(model, rows)?.into(),
        Estimator::LinearClassifier(svm) => expand_one_vs_rest(
            evaluate_linear(svm.model(), rows)?,
            svm.classes().labels(),
            score_count,
        )
        .into(),
        Estimator::Perceptron(model) => {
            let hyperplanes = model.lines();
            let weights = hyperplanes.iter().flat_map(|hyperplane| &hyperplane.weights).copied();
            let weights = graph.add_constant(&[hyperplanes.len(), model.features()], weights);
            let biases = graph.add_vector(hyperplanes.iter().map(|hyperplane| hyperplane.bias));
            let decisions = rows.matmul(weights.transpose([1, 0])) + biases;
            expand_one_vs_rest(decisions, model.classes().labels(), score_count).into()
        }
        estimator => {
            let unsupported = ExportError::Unsupported { part: "this kind of estimator" };
            score_expansion(estimator.expansion().ok_or(unsupported)?, rows)?
        }
    };
    Ok(Scores { values: invert_target(&member.target_scaler, scores.values), ..scores })
}

fn evaluate_linear<'g>(model: &LinearModel, rows: Tensor<'g>) -> Result<Tensor<'g>, ExportError> {
    let weights = rows.graph.add_rows(model.weights())?;
    Ok(rows.matmul(weights.transpose([1, 0])) + rows.graph.add_vector(model.biases().to_vec()))
}

fn score_expansion<'g>(
    expansion: &KernelExpansion,
    rows: Tensor<'g>,
) -> Result<Scores<'g>, ExportError> {
    let graph = rows.graph;
    let kernel = KernelFormula::new(expansion.kernel())?;
    let kernel_values = kernel.compute_matrix(rows, graph.add_rows(expansion.support_vectors())?);
    let class_sizes = expansion.class_sizes();
    if let &[bias] = expansion.biases() {
        let coefficients = graph.add_vector(expansion.coefficients().to_vec());
        let decisions = kernel_values.matmul(coefficients.unsqueeze(1)) + bias;
        return Ok(if class_sizes.len() == 2 { expand_binary(decisions) } else { decisions }.into());
    }
    let layout = OneVsOneLayout::new(class_sizes, expansion.coefficients(), expansion.biases());
    let svm = OneVsOneSvm {
        class_offsets: graph.add_vector(layout.class_offsets),
        coefficients: graph.add_vector(layout.coefficients),
        biases: graph.add_vector(layout.biases),
    };
    Ok(svm.compute_scores(kernel_values))
}

/// Maps the estimator's outputs back to the target's own units.
fn invert_target<'g>(scaler: &TargetScaler, outputs: Tensor<'g>) -> Tensor<'g> {
    let is_unscaled = scaler.scale == 1.0 && scaler.center == 0.0;
    let values = if is_unscaled { outputs } else { outputs * scaler.scale + scaler.center };
    let Some(unit) = scaler.log_unit else { return values };
    // unit · sinh t. ONNX Runtime has no `Sinh` for `f64`.
    let exponents = values.clamp(scaler.range.0, scaler.range.1);
    (exponents.exp() - (exponents * -1.0).exp()) * (unit / 2.0)
}
