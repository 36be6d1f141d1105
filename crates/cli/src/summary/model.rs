//! The description of a model and its training.

use serde_json::{Value, json};
use widemargin::data::table::{Schema, quoted};
use widemargin::parts::{Decision, Estimator};
use widemargin::{
    EstimatorKind, Hyperparameters, KernelKind, MetricLearning, Model, PruningDecision, SearchStop,
    TargetTransform,
};

use super::estimator::{
    describe_estimator, describe_family, describe_hyperparameters, get_metric_learning_name,
    get_scaling_name, list_adjustments,
};
use super::numbers::{
    format_count, format_fixed_percent, format_named_score, format_number, format_pruning_rate,
    format_quantity,
};
use super::split::describe_split_kind;
use super::{
    Block, MAX_LABEL_LENGTH, SummaryFields, TextTable, format_list, merge_objects, truncate_text,
};

const MAX_LISTED_CLASSES: usize = 100;
const MAX_LISTED_COLUMN_WEIGHTS: usize = 5;

/// The fields that `fit`, `inspect` and the report show, in order.
pub(super) fn build_fields(model: &Model) -> SummaryFields {
    let mut fields = vec![("Data", describe_data(model)), ("Model", describe_estimator(model))];
    fields.extend(build_member_fields(model));
    let optional_fields = [
        ("Column weights", describe_column_weights(model)),
        ("Threshold", describe_threshold(model)),
        ("Pruning", describe_pruning(model)),
        ("Search", describe_search(model)),
    ];
    fields.extend(optional_fields.into_iter().filter_map(|(label, value)| Some((label, value?))));
    fields
}

/// The output of `inspect`.
pub(crate) fn build_blocks(model: &Model) -> Vec<Block> {
    let training = model.training();
    let mut fields = build_fields(model);
    fields.extend(training.split.map(|kind| ("Split", describe_split_kind(kind).into())));
    fields.push(("Seed", training.seed.to_string()));
    match model.schema() {
        Some(schema) if schema.is_sparse() => fields.push(("Inputs", "LIBSVM format".into())),
        Some(schema) => fields.push(("Inputs", format_list(schema.inputs()))),
        None => {}
    }
    fields.extend(training.warnings.iter().map(|warning| ("Warning", warning.to_string())));

    let mut output = vec![Block::Fields(fields)];
    if let Some(classes) = model.classes() {
        let class_counts = classes.labels().iter().zip(&training.class_row_counts);
        let rows = class_counts.map(|(label, &(total, kept))| {
            vec![truncate_text(label, MAX_LABEL_LENGTH), format_count(total), format_count(kept)]
        });
        let table = TextTable::new(["Class", "Rows", "Kept"], rows);
        output.extend(table.truncate_rows(MAX_LISTED_CLASSES));
    }
    output
}

pub(super) fn is_detector(model: &Model) -> bool {
    get_anomaly_threshold(model).is_some()
}

pub(crate) fn get_anomaly_threshold(model: &Model) -> Option<f64> {
    match *model.decision() {
        Decision::Anomaly { threshold } => Some(threshold),
        _ => None,
    }
}

fn get_target(model: &Model) -> Option<&str> {
    model.schema().filter(|schema| schema.has_target()).map(Schema::target)
}

fn describe_data(model: &Model) -> String {
    let rows = format_quantity(model.training().row_count, "row");
    let features = format_quantity(model.feature_count(), "feature");
    let target = get_target(model).map_or_default(|name| format!("target {}, ", quoted(name)));
    let target_type = match model.classes() {
        Some(classes) => format_quantity(classes.len(), "class"),
        None if is_detector(model) => "no target".into(),
        None => "continuous".into(),
    };
    format!("{rows}, {features}; {target}{target_type}")
}

/// One line for each member of an ensemble, or the hyperparameters and scaling of a single one.
fn build_member_fields(model: &Model) -> SummaryFields {
    let training = model.training();
    let describe_values = |values| describe_hyperparameters(values, !is_detector(model));
    if training.members.len() > 1 {
        let labels = ["Members"].into_iter().chain(std::iter::repeat(""));
        let lines = training.members.iter().map(|&member| {
            format!("{}; {}", describe_family(member.family), describe_values(member))
        });
        return labels.zip(lines).collect();
    }
    let mut fields = SummaryFields::new();
    let scaling = model.members()[0].preprocessor.scaler().scaling();
    let mut preprocessing = get_scaling_name(scaling).to_owned();
    if let Some(best) = training.best_parameters() {
        let mut parts = vec![describe_values(best)];
        parts.extend(list_adjustments(best.family).map(String::from));
        fields.extend(
            Some(("Hyperparameters", parts.join(", "))).filter(|field| !field.1.is_empty()),
        );
        if let Some(name) = get_metric_learning_name(best.family) {
            preprocessing += &format!(", with a learned {name} distance metric");
        }
    }
    fields.push(("Scaling", preprocessing));
    fields
}

fn describe_column_weights(model: &Model) -> Option<String> {
    let weights = model.column_weights();
    let entries = weights.iter().take(MAX_LISTED_COLUMN_WEIGHTS).map(|(column, weight)| {
        format!("{} {}", truncate_text(column, MAX_LABEL_LENGTH), format_fixed_percent(*weight, 0))
    });
    let text = entries.collect::<Vec<_>>().join(", ");
    match weights.len().saturating_sub(MAX_LISTED_COLUMN_WEIGHTS) {
        0 => Some(text).filter(|text| !text.is_empty()),
        omitted_count => Some(format!("{text} and {} more", format_count(omitted_count))),
    }
}

fn describe_threshold(model: &Model) -> Option<String> {
    if let Some(threshold) = get_anomaly_threshold(model) {
        return Some(format!("an anomaly has a score above {}", format_number(threshold)));
    }
    let threshold = format_number(model.threshold()?);
    let quantity = if model.has_probabilities() { "probability" } else { "score" };
    Some(format!("predicts {} above a {quantity} of {threshold}", quoted(model.positive_class()?)))
}

fn describe_pruning(model: &Model) -> Option<String> {
    model.classes()?;
    let training = model.training();
    let rate = format_pruning_rate(training.pruned_row_count, training.row_count);
    Some(match training.pruning {
        PruningDecision::Forced => rate,
        decision if decision.is_applied() => format!("{decision}; {rate}"),
        decision => decision.to_string(),
    })
}

fn describe_search(model: &Model) -> Option<String> {
    let training = model.training();
    training.best_parameters().filter(|_| !is_detector(model))?;
    let stop_reason = match training.search_stop {
        SearchStop::Finished => "",
        SearchStop::TimeLimit => ", stopped at the time limit",
        SearchStop::Interrupted => ", interrupted",
    };
    let Some(cv_score) = training.cv_score else {
        return Some(format!("no trial finished{stop_reason}; the hyperparameters are not tuned"));
    };
    let trials = format_quantity(training.trials.len(), "trial");
    let score = format_named_score(training.metric, cv_score);
    let folds = format_quantity(training.fold_count, "fold");
    let sample = match training.cv_row_count {
        0 => String::new(),
        row_count => format!(" of {}", format_quantity(row_count, "row")),
    };
    Some(format!("{trials}{stop_reason}; cross-validated {score} on {folds}{sample}"))
}

pub(crate) fn build_json(model: &Model) -> Value {
    let training = model.training();
    let labels = model.classes().map(|classes| classes.labels());
    let perceptron = match &model.members()[0].estimator {
        Estimator::Perceptron(perceptron) => Some(perceptron),
        _ => None,
    };
    let task = match labels {
        Some(_) => "classification",
        None if is_detector(model) => "anomaly",
        None => "regression",
    };
    let members: Vec<Value> =
        training.members.iter().map(|&member| build_member_json(member, model)).collect();
    let column_weights = model.column_weights().into_iter();
    let column_weights: Vec<Value> = column_weights
        .map(|(column, weight)| json!({ "column": column, "weight": weight }))
        .collect();
    let description = json!({
        "task": task,
        "target": get_target(model),
        "inputs": model.schema().map(|schema| schema.inputs().collect::<Vec<_>>()),
        "rows": training.row_count,
        "features": model.feature_count(),
        "classes": labels.map(<[_]>::len),
        "labels": labels,
        "class_rows": training.class_row_counts,
        "rows_pruned": training.pruned_row_count,
        "pruning": training.pruning,
        "members": members,
        "column_weights": column_weights,
        "solver": model.support_vector_count().map(|_| training.solver),
        "support_vectors": model.support_vector_count(),
        "probabilities": model.has_probabilities(),
        "positive": model.positive_class(),
        "threshold": model.threshold().or(get_anomaly_threshold(model)),
        "epochs": perceptron.map(|perceptron| perceptron.epochs()),
        "converged": perceptron.map(|perceptron| perceptron.converged()),
        "metric": (!is_detector(model)).then_some(training.metric),
        "cv_score": training.cv_score,
        "split": training.split,
        "folds": training.fold_count,
        "cv_rows": training.cv_row_count,
        "seed": training.seed,
        "search_stop": training.search_stop,
        "trials": training.trials,
        "warnings": training.warnings.iter().map(ToString::to_string).collect::<Vec<_>>(),
    });
    merge_objects(description, members.into_iter().next().unwrap_or_default())
}

fn build_member_json(member: Hyperparameters, model: &Model) -> Value {
    let family = member.family;
    let (learner, kernel) = match family.estimator {
        EstimatorKind::KernelSvm(kernel) => ("svm", Some(kernel)),
        EstimatorKind::LinearSvm => ("linear", Some(KernelKind::Linear)),
        _ => ("perceptron", None),
    };
    let relevance = match family.metric_learning {
        MetricLearning::MutualInformation { exponent } => exponent,
        _ => 0.0,
    };
    json!({
        "learner": learner,
        "kernel": kernel,
        "c": kernel.filter(|_| !is_detector(model)).map(|_| member.c),
        "gamma": member.gamma,
        "epsilon": member.epsilon,
        "scaling": family.scaling,
        "relevance": kernel.map(|_| relevance),
        "learned_metric": get_metric_learning_name(family),
        "log_target": family.target_transform == TargetTransform::Log,
    })
}
