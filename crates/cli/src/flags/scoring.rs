//! The metric, the positive class and the class weights.

use anyhow::Context;
use widemargin::data::table::{Targets, quoted};
use widemargin::{ClassWeights, Metric, Pipeline};

use super::set_if_some;
use super::values::one_of;
use crate::failure::UsageError;
use crate::summary::format_list;

#[derive(clap::Args)]
#[command(next_help_heading = "Scoring")]
pub(crate) struct ScoringFlags {
    /// Metric that the search optimizes [default: r2 for regression; f1 if one of two classes is
    /// under 10%; balanced-accuracy with --class-weight balanced; else accuracy]
    #[arg(long, value_parser = one_of([
        ("accuracy", Metric::Accuracy),
        ("balanced-accuracy", Metric::BalancedAccuracy),
        ("f1", Metric::F1),
        ("mcc", Metric::Mcc),
        ("auc", Metric::Auc),
        ("average-precision", Metric::AveragePrecision),
        ("log-loss", Metric::LogLoss),
        ("r2", Metric::R2),
        ("mae", Metric::Mae),
        ("rmse", Metric::Rmse),
    ]))]
    pub(crate) metric: Option<Metric>,
    /// Positive class for F1, AUC, average precision and the threshold [default: of two classes, the
    /// second, or the minority for F1 and average precision; of more, the macro average]
    #[arg(long, value_name = "CLASS", allow_hyphen_values = true)]
    positive: Option<String>,
    /// Predict the positive class above this probability or, without --probabilities, this score
    /// [default: tuned, for any metric but accuracy and log-loss]
    #[arg(long, value_name = "X")]
    threshold: Option<f64>,
    /// Misclassification cost per class: balanced, or CLASS=FACTOR,…
    #[arg(long, value_name = "WEIGHTS", value_delimiter = ',', allow_hyphen_values = true)]
    class_weight: Vec<String>,
}

impl ScoringFlags {
    pub(super) fn configure(&self, mut pipeline: Pipeline) -> Result<Pipeline, UsageError> {
        set_if_some!(pipeline: metric(self.metric), positive(self.positive.clone()), threshold(self.threshold));
        Ok(pipeline.class_weights(self.parse_class_weights()?))
    }

    /// Replaces the class names in the flags with the matching labels of the file `source`.
    pub(crate) fn resolve_classes(
        &self,
        mut pipeline: Pipeline,
        source: &str,
        targets: &Targets,
    ) -> anyhow::Result<Pipeline> {
        let Targets::Classes { classes, .. } = targets else { return Ok(pipeline) };
        if let Some(name) = &self.positive {
            pipeline = pipeline.positive(find_label(classes.labels(), name, source)?);
        }
        if let ClassWeights::Given(mut factors) = self.parse_class_weights()? {
            for (name, _) in &mut factors {
                *name = find_label(classes.labels(), name, source)?;
            }
            pipeline = pipeline.class_weights(ClassWeights::Given(factors));
        }
        Ok(pipeline)
    }

    fn parse_class_weights(&self) -> Result<ClassWeights, UsageError> {
        Ok(match &self.class_weight[..] {
            [] => ClassWeights::Equal,
            [keyword] if keyword == "balanced" => ClassWeights::Balanced,
            entries => {
                let factors = entries.iter().map(|entry| parse_class_factor(entry));
                ClassWeights::Given(factors.collect::<Result<_, _>>()?)
            }
        })
    }
}

fn parse_class_factor(entry: &str) -> Result<(String, f64), UsageError> {
    if let Some((name, factor)) = entry.rsplit_once('=')
        && let Ok(factor) = factor.trim().parse()
    {
        return Ok((name.trim().to_owned(), factor));
    }
    let entry = quoted(entry);
    Err(UsageError(format!("--class-weight is {entry}, but must be balanced or CLASS=FACTOR,…")))
}

/// Prefers an exact match to a case-insensitive one.
fn find_label(labels: &[String], name: &str, source: &str) -> anyhow::Result<String> {
    let lowercase_name = name.to_lowercase();
    let exact_match = labels.iter().find(|label| *label == name);
    let label =
        exact_match.or_else(|| labels.iter().find(|label| label.to_lowercase() == lowercase_name));
    label.cloned().with_context(|| {
        let known = format_list(labels.iter().map(|label| quoted(label)));
        format!("{source}: no row has the class {}; the classes are {known}", quoted(name))
    })
}
