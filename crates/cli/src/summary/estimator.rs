//! The description of a model's estimators and hyperparameters.

use widemargin::parts::{Decision, Estimator};
use widemargin::perceptron::StopReason;
use widemargin::svm::KernelExpansion;
use widemargin::{
    EstimatorKind, Family, Hyperparameters, Kernel, KernelKind, MetricLearning, Model, Scaling,
    TargetTransform,
};

use super::numbers::{format_number, format_quantity};

/// The values of `--scale`.
pub(crate) const SCALING_NAMES: [(&str, Scaling); 6] = [
    ("min-max", Scaling::MinMax),
    ("standard", Scaling::Standard),
    ("rank", Scaling::Rank),
    ("robust", Scaling::Robust),
    ("unit-norm", Scaling::UnitNorm),
    ("none", Scaling::None),
];

pub(super) fn describe_estimator(model: &Model) -> String {
    let support_vectors =
        model.support_vector_count().map(|total| format_quantity(total, "support vector"));
    let kernel = model.training().best_parameters().and_then(|best| best.family.kernel());
    let mut parts = match (model.members(), &model.members()[0].estimator) {
        ([_, _, ..], estimator) => {
            let is_partitioned = matches!(estimator, Estimator::Partitioned(_));
            let kind = if is_partitioned { "partitioned SVMs" } else { "SVMs" };
            vec![format!("ensemble of {} {kind}", model.members().len())]
        }
        (_, Estimator::Perceptron(perceptron)) => {
            let status = match perceptron.stop() {
                StopReason::Converged => "converged in",
                StopReason::Plateau => "stopped early after",
                _ => "not converged after",
            };
            vec![format!("perceptron, {status} {}", format_quantity(perceptron.epochs(), "epoch"))]
        }
        (_, Estimator::Partitioned(svm)) => {
            let trees = format_quantity(svm.trees().len(), "tree");
            let kind = format!("partitioned SVM (local SVMs in {trees})");
            [kind].into_iter().chain(kernel.map(|kernel| format!("{kernel} kernel"))).collect()
        }
        (_, estimator) => match (estimator.expansion(), model.decision()) {
            (None, _) => vec!["linear SVM".into()],
            (Some(expansion), Decision::Anomaly { .. }) => {
                vec!["one-class SVM".into(), describe_kernel(expansion)]
            }
            (Some(expansion), _) => vec!["SVM".into(), describe_kernel(expansion)],
        },
    };
    parts.extend(support_vectors);
    parts.extend(model.has_probabilities().then(|| "with probabilities".into()));
    parts.join(", ")
}

pub(super) fn describe_kernel(expansion: &KernelExpansion) -> String {
    match expansion.kernel() {
        Kernel::Polynomial { degree, .. } => format!("degree-{degree} polynomial kernel"),
        Kernel::Precomputed => "precomputed kernel".into(),
        kernel => format!("{} kernel", KernelKind::from(kernel)),
    }
}

/// `C = 8, γ = 0.5`.
pub(super) fn describe_hyperparameters(values: Hyperparameters, has_c: bool) -> String {
    let named_values =
        [("C", has_c.then_some(values.c)), ("γ", values.gamma), ("ε", values.epsilon)];
    let assignments = named_values
        .into_iter()
        .filter_map(|(name, value)| Some(format!("{name} = {}", format_number(value?))));
    assignments.collect::<Vec<_>>().join(", ")
}

/// `Laplacian, robust scaling, diagonal metric`.
pub(crate) fn describe_family(family: Family) -> String {
    let mut parts = vec![match family.estimator {
        EstimatorKind::KernelSvm(kernel) => kernel.to_string(),
        _ => "linear SVM".into(),
    }];
    parts.push(match family.scaling {
        Scaling::None => "unscaled".into(),
        scaling => format!("{} scaling", get_scaling_name(scaling)),
    });
    parts.extend(get_metric_learning_name(family).map(|name| format!("{name} metric")));
    parts.extend(list_adjustments(family).map(String::from));
    parts.join(", ")
}

/// What the family changes in the target or in the classes' costs.
pub(super) fn list_adjustments(family: Family) -> impl Iterator<Item = &'static str> {
    let adjustments = [
        (family.target_transform == TargetTransform::Log).then_some("log target"),
        (family.class_balance > 0.0).then_some("rebalanced classes"),
    ];
    adjustments.into_iter().flatten()
}

pub(super) fn get_scaling_name(scaling: Scaling) -> &'static str {
    let entry = SCALING_NAMES.iter().find(|entry| entry.1 == scaling);
    entry.map_or("other", |entry| entry.0)
}

/// Returns `None` if no metric is learned.
pub(super) fn get_metric_learning_name(family: Family) -> Option<&'static str> {
    match family.metric_learning {
        MetricLearning::Diagonal { .. } => Some("diagonal"),
        MetricLearning::Full { .. } => Some("full"),
        MetricLearning::MutualInformation { .. } => Some("mutual-information"),
        _ => None,
    }
}
