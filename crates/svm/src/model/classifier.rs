//! One-vs-one classification.

use widemargin_data::{AsRows, Classes, Label, Row};

use super::expansion::KernelExpansion;
use super::predictor::Predictor;
use super::voting::TieBreaking;
use crate::error::SvmError;
use crate::probability::{Calibration, PairwiseCoupling};
use crate::report::FitReport;
use crate::solution::Solution;

/// A fitted [`Svc`](crate::Svc) or [`NuSvc`](crate::NuSvc).
///
/// ```
/// use widemargin_svm::{CalibrationFolds, Svc};
///
/// let rows: Vec<[f64; 1]> = (0..20).map(|x| [f64::from(x)]).collect();
/// let labels: Vec<bool> = (0..20).map(|x| x >= 10).collect();
/// let model = Svc::new().probabilities(CalibrationFolds::Seeded(0)).fit(&rows, &labels)?;
///
/// assert_eq!(model.predict(&[[2.0], [17.0]])?, [false, true]);
/// assert!(model.probabilities(&[[17.0]])?[1] > 0.8);
/// # Ok::<(), widemargin_svm::SvmError>(())
/// ```
#[derive(Debug, Clone)]
pub struct Classifier<L> {
    classes: Classes<L>,
    expansion: KernelExpansion,
    pub(crate) tie_breaking: TieBreaking,
    calibration: Option<Calibration>,
    class_costs: Option<Vec<f64>>,
    report: FitReport,
}

impl<L: Label> Classifier<L> {
    /// Builds a classifier from its components. Returns an error if their class counts disagree.
    pub fn new(
        classes: Classes<L>,
        expansion: KernelExpansion,
        tie_breaking: TieBreaking,
        calibration: Option<Calibration>,
    ) -> Result<Self, SvmError> {
        SvmError::check_count("classes", classes.len(), expansion.class_sizes().len().max(2))?;
        SvmError::check_count("class sizes", expansion.class_sizes().len(), classes.len())?;
        if let Some(calibration) = &calibration {
            calibration.validate(expansion.biases().len())?;
        }
        let report = FitReport::default();
        Ok(Self { classes, expansion, tie_breaking, calibration, class_costs: None, report })
    }

    pub(crate) fn with_report(self, report: FitReport) -> Self {
        Self { report, ..self }
    }

    pub(crate) fn with_class_costs(self, class_costs: Option<Vec<f64>>) -> Result<Self, SvmError> {
        if let Some(costs) = &class_costs {
            SvmError::check_count("class costs", costs.len(), self.classes.len())?;
            for &cost in costs {
                SvmError::check("a class cost", cost, cost >= 0.0, "finite and at least 0")?;
            }
        }
        Ok(Self { class_costs, ..self })
    }

    /// The same classifier with a `calibration` that was fitted separately.
    pub fn calibrated(self, calibration: Calibration) -> Result<Self, SvmError> {
        calibration.validate(self.expansion.biases().len())?;
        Ok(Self { calibration: Some(calibration), ..self })
    }

    /// The classes, sorted.
    pub fn classes(&self) -> &Classes<L> {
        &self.classes
    }

    /// The kernel, support vectors and coefficients.
    pub fn machine(&self) -> &KernelExpansion {
        &self.expansion
    }

    /// The probability calibration, if one was fitted.
    pub fn calibration(&self) -> Option<&Calibration> {
        self.calibration.as_ref()
    }

    /// The class weights by which [`predict`](Self::predict) multiplies the probabilities, if any.
    pub fn class_costs(&self) -> Option<&[f64]> {
        self.class_costs.as_deref()
    }

    /// The convergence report.
    pub fn report(&self) -> &FitReport {
        &self.report
    }

    /// The dual coefficients, for a [`warm_start`](crate::Svm::warm_start).
    pub fn solution(&self) -> Solution {
        self.expansion.extract_solution(&self.report)
    }

    /// The label of each row. If the model has probabilities, this is the class that maximises
    /// probability × class weight; otherwise it is the winner of the [vote](Self::vote).
    pub fn predict(&self, rows: &(impl AsRows + ?Sized)) -> Result<Vec<L>, SvmError> {
        Ok(self.classes.decode(&self.predict_indices(rows)?))
    }

    /// As [`predict`](Self::predict), but returns class indices.
    pub fn predict_indices(&self, rows: &(impl AsRows + ?Sized)) -> Result<Vec<u32>, SvmError> {
        let Some(calibration) = &self.calibration else { return self.vote(rows) };
        let classes = self.expansion.map_decisions(&rows.as_rows()?, 1, &|decisions, output| {
            let mut coupling = PairwiseCoupling::new(calibration, self.classes.len());
            output[0] = coupling.select_class(decisions, self.class_costs.as_deref()).into();
        })?;
        Ok(classes.into_iter().map(|class| class as u32).collect())
    }

    /// The index of the class that wins each row's one-vs-one vote, with or without probabilities.
    pub fn vote(&self, rows: &(impl AsRows + ?Sized)) -> Result<Vec<u32>, SvmError> {
        let class_count = self.classes.len();
        let rule = self.tie_breaking;
        self.expansion.select_classes(&rows.as_rows()?, &|decisions, error_bounds| {
            match error_bounds {
                Some(bounds) => rule.find_certain_winner(class_count, decisions, bounds),
                None => Some(rule.winner(class_count, decisions)),
            }
        })
    }

    /// The decision value of each row for each of the [`class_pairs`](crate::class_pairs), in row-major
    /// order. A positive value favours the pair's second class.
    pub fn decision_function(&self, rows: &(impl AsRows + ?Sized)) -> Result<Vec<f64>, SvmError> {
        self.expansion.decision_function(rows)
    }

    /// The probability of each class for each row, in row-major order.
    pub fn probabilities(&self, rows: &(impl AsRows + ?Sized)) -> Result<Vec<f64>, SvmError> {
        let calibration = self.calibration.as_ref().ok_or(SvmError::NoProbabilities)?;
        let class_count = self.classes.len();
        self.expansion.map_decisions(&rows.as_rows()?, class_count, &|decisions, output| {
            let mut coupling = PairwiseCoupling::new(calibration, class_count);
            output.copy_from_slice(coupling.compute_probabilities(decisions));
        })
    }

    /// A classifier of one row at a time, without allocation or threads.
    pub fn predictor(&self) -> ClassifierPredictor<'_, L> {
        let coupling = self
            .calibration()
            .map(|calibration| PairwiseCoupling::new(calibration, self.classes.len()));
        ClassifierPredictor { model: self, predictor: self.expansion.predictor(), coupling }
    }
}

/// Classifies one row at a time, without allocation or threads. The results equal those of a batch.
#[derive(Debug)]
pub struct ClassifierPredictor<'a, L> {
    model: &'a Classifier<L>,
    predictor: Predictor<'a>,
    coupling: Option<PairwiseCoupling<'a>>,
}

impl<'a, L: Label> ClassifierPredictor<'a, L> {
    /// The row's label.
    pub fn predict<'r>(&mut self, row: impl Into<Row<'r>>) -> Result<&'a L, SvmError> {
        let decisions = self.predictor.decision_function(row)?;
        let labels = self.model.classes.labels();
        let class = match &mut self.coupling {
            Some(coupling) => coupling.select_class(decisions, self.model.class_costs.as_deref()),
            None => self.model.tie_breaking.winner(labels.len(), decisions),
        };
        Ok(&labels[class as usize])
    }

    /// The row's probability of each class.
    pub fn probabilities<'r>(&mut self, row: impl Into<Row<'r>>) -> Result<&[f64], SvmError> {
        let coupling = self.coupling.as_mut().ok_or(SvmError::NoProbabilities)?;
        Ok(coupling.compute_probabilities(self.predictor.decision_function(row)?))
    }
}
