//! Fitting one model, with its probability estimates.

use widemargin_data::Rows;
use widemargin_data::table::MAX_CLASSES;
use widemargin_svm::kind::{Classification, Regression};
use widemargin_svm::{Calibration, CalibrationFolds, KernelExpansion, Svm};

use super::folds::{ClassGroups, GlibcRand};
use super::problem::TrainingProblem;
use super::summary::Summary;
use crate::error::LibsvmError;
use crate::model::{DensityMarks, Model, SvmType};

/// Residuals beyond this many standard deviations do not count towards the Laplace scale.
const MAX_RESIDUAL_DEVIATIONS: f64 = 5.0;

type FitResult = Result<(Model, Summary), LibsvmError>;

impl TrainingProblem<'_> {
    /// The order of `training_rows` determines that of the classes, and the calibration folds.
    pub(super) fn fit_model(&self, training_rows: &[usize], rng: &mut GlibcRand) -> FitResult {
        match self.settings.svm_type {
            SvmType::CSvc => self.fit_classifier(self.build_c_svc(), training_rows, rng),
            SvmType::NuSvc => self.fit_classifier(self.build_nu_svc(), training_rows, rng),
            SvmType::OneClass => self.fit_one_class(training_rows),
            SvmType::EpsilonSvr => {
                self.fit_regressor(&self.build_epsilon_svr(), training_rows, rng)
            }
            SvmType::NuSvr => self.fit_regressor(&self.build_nu_svr(), training_rows, rng),
        }
    }

    fn fit_classifier<Form>(
        &self,
        mut svm: Svm<Classification, Form>,
        training_rows: &[usize],
        rng: &mut GlibcRand,
    ) -> FitResult {
        let groups = ClassGroups::new(&self.examples.labels, training_rows);
        if groups.labels.len() == 1 {
            return self.build_constant_model(groups.labels);
        }
        let has_weight = |&&label: &&i32| self.settings.class_weight(label) > 0.0;
        if groups.labels.iter().filter(has_weight).count() < 2 {
            return Err(LibsvmError::InvalidTraining("two classes must have a weight above 0"));
        }
        let weights = self.build_weights(training_rows);
        // The solver rejects too many classes, so no folds are drawn for all their pairs.
        if self.settings.probabilities && groups.labels.len() <= MAX_CLASSES {
            let folds = CalibrationFolds::Given(groups.draw_calibration_folds(&weights, rng));
            svm = svm.probabilities(folds).weighted_sigmoids(false);
        }
        let classifier =
            svm.fit_weighted(&self.rows, &groups.encode_classes(weights.len()), &weights)?;
        let summary = self.summarize_fit(&groups.labels, classifier.machine(), classifier.report());
        let expansion = self.convert_expansion(classifier.machine(), classifier.report())?;
        let calibration = classifier.calibration().cloned();
        let model =
            Model::new_classifier(self.settings.svm_type, groups.labels, expansion, calibration)?;
        Ok((model, summary))
    }

    fn build_constant_model(&self, labels: Vec<i32>) -> FitResult {
        let no_vectors = Rows::sparse::<f64>(vec![0], Vec::new(), Vec::new(), 1)?;
        let expansion =
            KernelExpansion::new(self.kernel.clone(), no_vectors, vec![0], Vec::new(), vec![0.0])?;
        let calibration = self.settings.probabilities.then(|| Calibration { sigmoids: Vec::new() });
        let summary = Summary { labels: labels.clone(), ..Summary::default() };
        Ok((
            Model::new_classifier(self.settings.svm_type, labels, expansion, calibration)?,
            summary,
        ))
    }

    fn fit_one_class(&self, training_rows: &[usize]) -> FitResult {
        let detector =
            self.build_one_class().fit_weighted(&self.rows, &self.build_weights(training_rows))?;
        let marks = if self.settings.probabilities {
            DensityMarks::fit(
                detector.machine().decision_function(&self.rows.select(training_rows))?,
            )
        } else {
            None
        };
        let expansion = self.convert_expansion(detector.machine(), detector.report())?;
        let summary = self.summarize_fit(&[], detector.machine(), detector.report());
        Ok((Model::new_one_class(expansion, marks), summary))
    }

    fn fit_regressor<Form>(
        &self,
        svm: &Svm<Regression, Form>,
        training_rows: &[usize],
        rng: &mut GlibcRand,
    ) -> FitResult {
        let weights = self.build_weights(training_rows);
        let regressor = svm.fit_weighted(&self.rows, &self.examples.labels, &weights)?;
        let laplace_scale = self.settings.probabilities.then(|| self.estimate_laplace_scale(rng));
        let expansion = self.convert_expansion(regressor.machine(), regressor.report())?;
        let model =
            Model::new_regressor(self.settings.svm_type, expansion, laplace_scale.transpose()?);
        Ok((model, self.summarize_fit(&[], regressor.machine(), regressor.report())))
    }

    /// The mean absolute out-of-fold residual, without outliers.
    fn estimate_laplace_scale(&self, rng: &mut GlibcRand) -> Result<f64, LibsvmError> {
        let predictions = self.cross_validate(CalibrationFolds::COUNT, rng)?.predictions;
        let pairs = predictions.iter().zip(&self.examples.labels);
        let mut residuals: Vec<f64> =
            pairs.map(|(predicted, label)| (predicted - label).abs()).collect();
        let compute_mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
        let standard_deviation = std::f64::consts::SQRT_2 * compute_mean(&residuals);
        residuals.retain(|&residual| residual <= MAX_RESIDUAL_DEVIATIONS * standard_deviation);
        Ok(compute_mean(&residuals))
    }
}
