//! From scores to the graph's outputs.

mod coupling;

use widemargin::parts::{Calibration, ClassDecision, Decision, DecisionRule};

use crate::ExportError;
use crate::estimator::Scores;
use crate::graph::Tensor;
use crate::proto::DataType;

const PREDICTION: &str = "prediction";
const PROBABILITIES: &str = "probabilities";
const ANOMALY_SCORE: &str = "anomaly_score";
pub(crate) const OUTPUT_NAMES: [&str; 3] = [PREDICTION, PROBABILITIES, ANOMALY_SCORE];

pub(crate) fn add_outputs(decision: &Decision, scores: Scores) -> Result<(), ExportError> {
    let graph = scores.values.graph;
    match decision {
        Decision::Classification(decision) => add_class_outputs(decision, scores)?,
        Decision::Regression(_) => {
            graph.add_output(PREDICTION, scores.values.squeeze(1), DataType::Double, &[])
        }
        Decision::Anomaly { threshold } => {
            let anomaly_scores = scores.values.squeeze(1);
            graph.add_output(PREDICTION, anomaly_scores.greater(*threshold), DataType::Bool, &[]);
            graph.add_output(ANOMALY_SCORE, anomaly_scores, DataType::Double, &[]);
        }
        _ => return Err(ExportError::Unsupported { part: "this kind of model" }),
    }
    Ok(())
}

fn add_class_outputs(decision: &ClassDecision, scores: Scores) -> Result<(), ExportError> {
    let graph = scores.values.graph;
    let class_count = decision.classes.len();
    let calibration = decision.calibration.as_ref();
    let probabilities =
        calibration.map(|calibration| calibrate(calibration, scores, class_count)).transpose()?;
    let class_indices = match (decision.rule, probabilities) {
        (DecisionRule::HighestScore | DecisionRule::LowestCost, _) => scores.values.argmax(),
        (DecisionRule::MostProbable, Some(probabilities)) => probabilities.argmax(),
        (DecisionRule::Threshold(threshold), _) => {
            scores.values.gather(1, 1).unsqueeze(1).greater(threshold).cast(DataType::Int64)
        }
        _ => return Err(ExportError::Unsupported { part: "this decision rule" }),
    };
    let labels = graph.add_vector(decision.classes.labels().to_vec());
    graph.add_output(PREDICTION, labels.gather(class_indices.squeeze(1), 0), DataType::String, &[]);
    if let Some(mut probabilities) = probabilities {
        if decision.rule == DecisionRule::HighestScore {
            probabilities = make_most_probable(probabilities, class_indices, class_count);
        }
        graph.add_output(PROBABILITIES, probabilities, DataType::Double, &[class_count]);
    }
    Ok(())
}

fn calibrate<'g>(
    calibration: &Calibration,
    scores: Scores<'g>,
    class_count: usize,
) -> Result<Tensor<'g>, ExportError> {
    match calibration {
        Calibration::Softmax { slope, intercepts } => {
            let logits =
                scores.values * *slope + scores.values.graph.add_vector(intercepts.clone());
            Ok(logits.clamp(f64::MIN, f64::MAX).softmax())
        }
        Calibration::Pairwise(pairwise) => {
            // Of two classes, each one's score is its margin over the other.
            let margins = scores.margins.unwrap_or_else(|| scores.values.unsqueeze(2));
            Ok(coupling::compute_probabilities(&pairwise.sigmoids, margins, class_count))
        }
        _ => Err(ExportError::Unsupported { part: "this kind of calibration" }),
    }
}

/// Raises the probability of each row's predicted class above the highest, if that is another's.
fn make_most_probable<'g>(
    probabilities: Tensor<'g>,
    class_indices: Tensor<'g>,
    class_count: usize,
) -> Tensor<'g> {
    let is_predicted = class_indices.equal(probabilities.graph.add_vector(0..class_count as i64));
    let raised = is_predicted
        .select(probabilities.reduce_max(1) * DecisionRule::AGREEMENT_FACTOR, probabilities);
    probabilities.argmax().equal(class_indices).select(probabilities, raised / raised.reduce_sum(1))
}
