//! Support vectors with their coefficients: the core of every kind of model.

use std::sync::OnceLock;

use widemargin_data::{AsRows, Rows};

use super::blocked::Reducer;
use super::evaluator::Evaluator;
use super::gradient::compute_gradients;
use super::parameters::ModelParameters;
use super::predictor::Predictor;
use super::selection::{Evaluators, get_or_init_unlocked};
use crate::error::SvmError;
use crate::kernel::Kernel;
use crate::report::FitReport;
use crate::solution::{DualSolution, Solution};
use crate::threads::run_in_pool;

/// Selects a class from a row's decision values. Given their error bounds, it returns `None` if the
/// errors could change the class.
type ClassSelector<'a> = &'a (dyn Fn(&[f64], Option<&[f64]>) -> Option<u32> + Sync);

/// Decision functions f(x) = Σ coefficient · K(support vector, x) + bias that share their support
/// vectors: one for each of the [`class_pairs`](crate::class_pairs), or a single one without classes.
///
/// ```
/// use widemargin_svm::{Kernel, KernelExpansion, Rows};
///
/// // f(x) = 2 · (1 · x) − 0.5 · (3 · x) + 1
/// let support_vectors = Rows::dense(vec![1.0, 3.0], 1)?;
/// let expansion =
///     KernelExpansion::new(Kernel::Linear, support_vectors, vec![2], vec![2.0, -0.5], vec![1.0])?;
/// assert_eq!(expansion.decision_function(&[[4.0]])?, [3.0]);
/// # Ok::<(), widemargin_svm::SvmError>(())
/// ```
#[derive(Debug, Clone)]
pub struct KernelExpansion {
    parameters: ModelParameters,
    allows_f32: bool,
    evaluators: OnceLock<Evaluators>,
}

impl KernelExpansion {
    /// Builds an expansion from its components, whose layouts the accessors of the same names document.
    /// Returns an error if their lengths disagree or a value is not finite.
    pub fn new(
        kernel: Kernel,
        support_vectors: Rows<'static>,
        class_sizes: Vec<usize>,
        coefficients: Vec<f64>,
        biases: Vec<f64>,
    ) -> Result<Self, SvmError> {
        let parameters =
            ModelParameters { kernel, support_vectors, class_sizes, coefficients, biases };
        parameters.validate()?;
        Ok(Self { parameters, allows_f32: true, evaluators: OnceLock::new() })
    }

    /// The same expansion, evaluated in `f64` even where `f32` would be within 0.001 of it. This takes
    /// up to twice as long, and is not saved with the model.
    pub fn in_f64(self) -> Self {
        Self { allows_f32: false, evaluators: OnceLock::new(), ..self }
    }

    /// The expansion of `factor` · f(x) + `shift`.
    pub(super) fn rescale(self, factor: f64, shift: f64) -> Result<Self, SvmError> {
        let mut parameters = self.parameters;
        parameters.coefficients.iter_mut().for_each(|coefficient| *coefficient *= factor);
        parameters.biases.iter_mut().for_each(|bias| *bias = *bias * factor + shift);
        parameters.validate()?;
        Ok(Self { parameters, allows_f32: self.allows_f32, evaluators: OnceLock::new() })
    }

    /// The kernel.
    pub fn kernel(&self) -> &Kernel {
        &self.parameters.kernel
    }

    /// The support vectors, sorted by class.
    pub fn support_vectors(&self) -> &Rows<'static> {
        &self.parameters.support_vectors
    }

    /// The number of support vectors in each class; a single count if there are no classes.
    pub fn class_sizes(&self) -> &[usize] {
        &self.parameters.class_sizes
    }

    /// For k classes, k − 1 rows with one coefficient per support vector; without classes, one row. For
    /// the pair i < j, those of class i are negative and in row j − 1, and those of class j are positive
    /// and in row i.
    pub fn coefficients(&self) -> &[f64] {
        &self.parameters.coefficients
    }

    /// The bias of each decision function.
    pub fn biases(&self) -> &[f64] {
        &self.parameters.biases
    }

    /// For each decision function, its non-zero (support vector index, coefficient) terms.
    pub fn terms(&self) -> impl Iterator<Item = Vec<(usize, f64)>> {
        self.parameters.iter_terms()
    }

    /// For the linear kernel, each decision function's weight vector.
    pub fn linear_weights(&self) -> Option<Vec<Vec<f64>>> {
        let compute_weights = |terms: Vec<(usize, f64)>| {
            let mut weights = vec![0.0; self.support_vectors().features()];
            self.parameters.add_linear_weights(&terms, &mut weights, 1);
            weights
        };
        matches!(self.kernel(), Kernel::Linear).then(|| self.terms().map(compute_weights).collect())
    }

    /// The decision values, in row-major order. Sparse rows may have any feature count: a feature that
    /// only one side has is zero on the other.
    pub fn decision_function(&self, rows: &(impl AsRows + ?Sized)) -> Result<Vec<f64>, SvmError> {
        let Reducer { width, reduce } = Reducer::identity(self.biases().len());
        self.map_decisions(&rows.as_rows()?, width, reduce)
    }

    /// As [`decision_function`](Self::decision_function), but `reduce` maps each row's decision values to
    /// `width` outputs, so that those of many classes are never all in memory.
    pub fn map_decisions(
        &self,
        rows: &Rows,
        width: usize,
        reduce: &(dyn Fn(&[f64], &mut [f64]) + Sync),
    ) -> Result<Vec<f64>, SvmError> {
        run_in_pool(self.count_rows_to_convert(rows), || {
            self.get_accurate_evaluator().evaluate_rows(
                &self.parameters,
                rows,
                Reducer { width, reduce },
            )
        })
    }

    /// The gradient of each decision function with respect to the input, at each row. The result is
    /// indexed by row, then decision function, then feature.
    ///
    /// Where a Laplacian kernel has no derivative, the term is zero: for the L1 distance, in each
    /// feature where the row equals the support vector; for the L2 distance, where the whole row
    /// does. A custom kernel returns [`SvmError::NotDifferentiable`].
    ///
    /// With one decision function this costs a few predictions. It uses `f32` where that is accurate
    /// for the decision values too, unless [`in_f64`](Self::in_f64) was called.
    ///
    /// ```
    /// use widemargin_svm::{Kernel, Svr};
    ///
    /// // The target depends on the first feature alone.
    /// let rows = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
    /// let svr = Svr::new().kernel(Kernel::Laplacian { gamma: 0.5 }).c(10.0);
    /// let model = svr.fit(&rows, &[0.0, 0.0, 1.0, 1.0])?;
    /// let gradient = model.machine().decision_gradients(&[[0.5, 0.5]])?;
    /// assert!(gradient[0] > 0.5 && gradient[1].abs() < 0.01);
    /// # Ok::<(), widemargin_svm::SvmError>(())
    /// ```
    pub fn decision_gradients(&self, rows: &(impl AsRows + ?Sized)) -> Result<Vec<f64>, SvmError> {
        /// The error bound is conservative, and a gradient matters mainly for its direction.
        const ERROR_BOUND_FACTOR: f64 = 30.0;
        let rows = rows.as_rows()?;
        if self.get_evaluators().is_f32_within(ERROR_BOUND_FACTOR) {
            compute_gradients::<f32>(&self.parameters, &rows)
        } else {
            compute_gradients::<f64>(&self.parameters, &rows)
        }
    }

    /// A scorer of one row at a time, without allocation or threads.
    pub fn predictor(&self) -> Predictor<'_> {
        Predictor::new(&self.parameters, self.get_accurate_evaluator())
    }

    /// The class of each row. Only rows near a decision boundary need the accurate evaluator.
    pub(super) fn select_classes(
        &self,
        rows: &Rows,
        select: ClassSelector,
    ) -> Result<Vec<u32>, SvmError> {
        // NaN marks an uncertain row.
        let classify = |evaluator: &Evaluator, rows: &Rows, error_bounds: Option<&[f64]>| {
            let reduce = &|decisions: &[f64], output: &mut [f64]| {
                output[0] = select(decisions, error_bounds).map_or(f64::NAN, f64::from);
            };
            evaluator.evaluate_rows(&self.parameters, rows, Reducer { width: 1, reduce })
        };
        run_in_pool(self.count_rows_to_convert(rows), || {
            let evaluators = self.get_evaluators();
            let mut classes = classify(&evaluators.fast, rows, evaluators.error_bounds())?;
            let uncertain: Vec<usize> =
                (0..classes.len()).filter(|&row| classes[row].is_nan()).collect();
            if !uncertain.is_empty() {
                let resolved =
                    classify(self.get_accurate_evaluator(), &rows.select(&uncertain), None)?;
                uncertain.into_iter().zip(resolved).for_each(|(row, class)| classes[row] = class);
            }
            Ok(classes.into_iter().map(|class| class as u32).collect())
        })
    }

    /// The coefficients, indexed by the training rows that `report` lists.
    pub(super) fn extract_solution(&self, report: &FitReport) -> Solution {
        let index_by_row =
            |(index, coefficient)| Some((*report.support_indices.get(index)? as u32, coefficient));
        let extract_dual = |(function, terms): (usize, Vec<(usize, f64)>)| {
            let terms: Vec<(u32, f64)> = terms.into_iter().filter_map(index_by_row).collect();
            let magnitudes = terms.iter().map(|(_, coefficient)| coefficient.abs());
            let bound = magnitudes.fold(f64::MIN_POSITIVE, f64::max);
            let report = report.problems.get(function).copied().unwrap_or_default();
            DualSolution { terms, bias: self.biases()[function], bound, report }
        };
        Solution {
            kernel: self.kernel().clone(),
            duals: self.terms().enumerate().map(extract_dual).collect(),
        }
    }

    /// The first prediction also converts the support vectors.
    fn count_rows_to_convert(&self, rows: &Rows) -> usize {
        rows.len() + self.evaluators.get().map_or(self.support_vectors().len(), |_| 0)
    }

    fn get_evaluators(&self) -> &Evaluators {
        get_or_init_unlocked(&self.evaluators, || {
            Evaluators::new(&self.parameters, self.allows_f32)
        })
    }

    fn get_accurate_evaluator(&self) -> &Evaluator {
        self.get_evaluators().get_accurate(&self.parameters)
    }
}
