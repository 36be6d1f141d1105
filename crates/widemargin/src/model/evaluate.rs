//! A model's predictions for rows with known targets.

use widemargin_data::table::Targets;

use super::{ClassOutputs, Model};
use crate::scoring::{ClassPredictions, Outputs};
use crate::validation::assign_time_blocks;
use crate::{Dataset, Error, Evaluation, Predictions};

impl Model {
    /// Scores the model on `data`, by the metric that it was trained for and all others that apply.
    /// The confidence interval respects the data's groups or times.
    pub fn evaluate(&self, data: &Dataset) -> Result<Evaluation, Error> {
        self.predict_dataset(data)?.evaluate(self.training.metric)
    }

    /// The predictions beside the true targets. A class that the model does not know is never
    /// predicted.
    pub fn predict_dataset(&self, data: &Dataset) -> Result<Predictions, Error> {
        let outputs = match &data.targets {
            Targets::Continuous(values) => Outputs::Values {
                actual: values.clone(),
                predicted: self.predict_values(&data.rows)?,
            },
            Targets::Classes { classes, indices } => Outputs::Classes(self.align_classes(
                classes.labels(),
                indices,
                self.classify(&data.rows)?,
            )?),
        };
        let weights = (0..data.rows.len()).map(|row| data.weight(row)).collect();
        let units = data.times.as_deref().map(assign_time_blocks).or_else(|| data.groups.clone());
        Ok(Predictions { units, ..Predictions::new(outputs, weights) })
    }

    /// Renumbers true classes as the model's, with a new index for each that it does not know.
    fn align_classes(
        &self,
        true_labels: &[String],
        true_indices: &[u32],
        outputs: ClassOutputs,
    ) -> Result<ClassPredictions, Error> {
        let known_classes = &self.get_class_decision()?.classes;
        let mut labels = known_classes.labels().to_vec();
        let find_or_add = |label: &String| {
            known_classes.index_of(label).unwrap_or_else(|| {
                labels.push(label.clone());
                labels.len() as u32 - 1
            })
        };
        let renumbered: Vec<u32> = true_labels.iter().map(find_or_add).collect();
        let pad_rows = |matrix: Vec<f64>, padding: f64| {
            let padding = std::iter::repeat_n(padding, labels.len() - known_classes.len());
            matrix
                .chunks(known_classes.len())
                .flat_map(|row| row.iter().copied().chain(padding.clone()))
                .collect()
        };
        Ok(ClassPredictions {
            positive: self.positive_index(),
            actual: true_indices.iter().map(|&class| renumbered[class as usize]).collect(),
            predicted: outputs.indices,
            scores: pad_rows(outputs.scores, f64::MIN),
            probabilities: pad_rows(outputs.probabilities, 0.0),
            labels,
        })
    }
}
