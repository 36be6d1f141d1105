//! A fitted pipeline.

mod classify;
mod evaluate;
mod importance;
mod member;
mod report;
mod single_svm;
mod tables;

use widemargin_data::table::{Schema, Task};
use widemargin_data::{AsRows, Classes, Rows};

use crate::Error;
use crate::decision::{ClassDecision, Decision};
use crate::estimator::{ScoreLayout, Scores};
pub use classify::ClassOutputs;
pub use importance::Importance;
pub(crate) use importance::compute_importances;
pub use member::Member;
pub use report::{TrainingReport, Warning};
pub use single_svm::SingleSvm;

/// Everything that is needed to predict, and the report of how it was trained.
///
/// A row is preprocessed and scored by each of the [`members`](Self::members), usually one. The
/// [`decision`](Self::decision) turns the mean of their scores into the answer.
///
/// ```
/// use widemargin::{Dataset, Pipeline};
///
/// let rows: Vec<[f64; 1]> = (0..200).map(|i| [f64::from(i) / 20.0]).collect();
/// let values: Vec<f64> = rows.iter().map(|[x]| x.sin()).collect();
/// let model = Pipeline::new().fit_dataset(&Dataset::values(&rows, &values)?)?;
///
/// let prediction = model.predict_values(&[[1.5]])?[0];
/// let half_width = model.compute_interval_half_width(0.9)?;
/// assert!((prediction - 1.5_f64.sin()).abs() < 0.05 && half_width < 0.1);
/// # Ok::<(), widemargin::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Model {
    schema: Option<Schema>,
    members: Vec<Member>,
    decision: Decision,
    training: TrainingReport,
}

impl Model {
    /// Assembles a model, and checks that its parts agree.
    pub(crate) fn new(
        schema: Option<Schema>,
        members: Vec<Member>,
        decision: Decision,
        training: TrainingReport,
    ) -> Result<Self, Error> {
        Error::check_model_count("the model", "members", members.len(), members.len().max(1))?;
        let model = Self { schema, members, decision, training };
        for member in &model.members {
            member.check_shape(model.feature_count(), model.score_count())?;
        }
        let class_count = model.classes().map_or(0, Classes::len);
        let reported_count = model.training.class_row_counts.len();
        Error::check_model_count("the training report", "classes", reported_count, class_count)?;
        if let Decision::Classification(decision) = &model.decision {
            let has_pair_values =
                matches!(&model.members[..], [member] if member.estimator.expansion().is_some());
            decision.check_shape(has_pair_values)?;
        }
        if let Some(schema) = &model.schema {
            Error::check_model_count(
                "the schema",
                "features",
                schema.feature_count(),
                model.feature_count(),
            )?;
            if schema.has_target() && (schema.task() == Task::Regression) != (class_count == 0) {
                let cause = "its parts disagree: the schema is for another task".into();
                return Err(Error::InvalidModel { cause });
            }
        }
        Ok(model)
    }

    /// The same model, knowing how a table's columns become its features.
    pub fn with_schema(self, schema: Schema) -> Result<Self, Error> {
        Self::new(Some(schema), self.members, self.decision, self.training)
    }

    /// How a table's columns become features, if the model was fitted to a table.
    pub fn schema(&self) -> Option<&Schema> {
        self.schema.as_ref()
    }

    /// The estimators whose scores are averaged, best first. There is at least one.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// How scores become answers.
    pub fn decision(&self) -> &Decision {
        &self.decision
    }

    /// How the model was trained.
    pub fn training(&self) -> &TrainingReport {
        &self.training
    }

    /// The number of features in an input row.
    pub fn feature_count(&self) -> usize {
        self.members[0].preprocessor.input_count()
    }

    /// The support vectors of all members, unless they are linear models.
    pub fn support_vector_count(&self) -> Option<usize> {
        let counts =
            self.members.iter().filter_map(|member| member.estimator.support_vector_count());
        counts.reduce(|sum, count| sum + count)
    }

    /// The classes, sorted, if the model is a classifier.
    pub fn classes(&self) -> Option<&Classes<String>> {
        self.get_class_decision().ok().map(|decision| &decision.classes)
    }

    /// Each row's predicted value, in a regression.
    pub fn predict_values(&self, rows: &(impl AsRows + ?Sized)) -> Result<Vec<f64>, Error> {
        match self.decision {
            Decision::Regression(_) => Ok(self.compute_scores(&rows.as_rows()?, false)?.values),
            _ => Err(self.build_inapplicable_error("predicting a value")),
        }
    }

    /// A regression's prediction ± this covers a new row's target with probability `level`, by
    /// conformal prediction from out-of-fold residuals.
    pub fn compute_interval_half_width(&self, level: f64) -> Result<f64, Error> {
        match &self.decision {
            Decision::Regression(Some(residuals)) => residuals.compute_half_width(level),
            Decision::Regression(None) => Err(Error::Inapplicable {
                setting: "a prediction interval",
                context: "a model of format 1, which has no residuals; fit it again",
            }),
            _ => Err(self.build_inapplicable_error("a prediction interval")),
        }
    }

    /// For an anomaly detector, whether each row is an anomaly, and its anomaly score, which is
    /// higher for a more anomalous row.
    pub fn detect_anomalies(
        &self,
        rows: &(impl AsRows + ?Sized),
    ) -> Result<Vec<(bool, f64)>, Error> {
        let Decision::Anomaly { threshold } = self.decision else {
            return Err(self.build_inapplicable_error("detecting anomalies"));
        };
        let scores = self.compute_scores(&rows.as_rows()?, false)?.values;
        Ok(scores.into_iter().map(|score| (score > threshold, score)).collect())
    }

    /// The mean of the members' scores.
    fn compute_scores(&self, rows: &Rows, with_pair_values: bool) -> Result<Scores, Error> {
        let layout = ScoreLayout::new(self.score_count(), with_pair_values);
        let scores = self.members.iter().map(|member| member.compute_scores(rows, layout));
        Ok(Scores::average(scores.collect::<Result<_, _>>()?))
    }

    fn score_count(&self) -> usize {
        self.classes().map_or(1, Classes::len)
    }

    fn get_class_decision(&self) -> Result<&ClassDecision, Error> {
        match &self.decision {
            Decision::Classification(decision) => Ok(decision),
            _ => Err(self.build_inapplicable_error("predicting a class")),
        }
    }

    /// The error for an `operation` that is for another kind of model.
    fn build_inapplicable_error(&self, operation: &'static str) -> Error {
        let context = match self.decision {
            Decision::Classification(_) => "a classifier",
            Decision::Regression(_) => "a regression",
            Decision::Anomaly { .. } => "an anomaly detector",
        };
        Error::Inapplicable { setting: operation, context }
    }
}
