//! A fitted kernel SVM, with scikit-learn's array shapes and sign conventions.
//!
//! In the `svm` crate, a positive decision value always means the second class of a pair.
//! scikit-learn agrees for two classes, and uses the opposite sign for three or more.

use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};
use serde::{Deserialize, Serialize};
use widemargin::data::Rows;
use widemargin::svm::{
    Classifier, FitReport, Kernel, KernelExpansion, NoveltyDetector, Regressor, SvmError,
    TieBreaking,
};

use super::prediction::{aggregate_class_scores, estimate_row_cost};
use crate::arrays::{Matrix, OutputMatrix, into_matrix};
use crate::{pickle, threads, value_error};

/// The variant names are part of the pickle format.
#[derive(Serialize, Deserialize)]
pub(super) enum FittedModel {
    Classifier(Classifier<u32>),
    Regressor(Regressor),
    NoveltyDetector(NoveltyDetector),
}

#[pyclass(frozen, module = "widemargin._core")]
pub(crate) struct Svm(pub(super) FittedModel);

/// The `data`, `indices` and `indptr` of a SciPy CSR matrix.
type CsrArrays<'py> =
    (Bound<'py, PyArray1<f64>>, Bound<'py, PyArray1<usize>>, Bound<'py, PyArray1<usize>>);

impl Svm {
    fn expansion(&self) -> &KernelExpansion {
        match &self.0 {
            FittedModel::Classifier(model) => model.machine(),
            FittedModel::Regressor(model) => model.machine(),
            FittedModel::NoveltyDetector(model) => model.machine(),
        }
    }

    fn report(&self) -> &FitReport {
        match &self.0 {
            FittedModel::Classifier(model) => model.report(),
            FittedModel::Regressor(model) => model.report(),
            FittedModel::NoveltyDetector(model) => model.report(),
        }
    }

    fn classifier(&self) -> PyResult<&Classifier<u32>> {
        match &self.0 {
            FittedModel::Classifier(model) => Ok(model),
            _ => Err(value_error("the model is not a classifier")),
        }
    }

    /// The number of classes, or 1 if the model is not a classifier.
    fn class_count(&self) -> usize {
        self.expansion().class_sizes().len()
    }

    fn apply_sign_convention(&self, mut values: Vec<f64>) -> Vec<f64> {
        if self.class_count() > 2 {
            // Unlike negation, subtraction from 0 produces no negative zeros.
            values.iter_mut().for_each(|value| *value = 0.0 - *value);
        }
        values
    }

    /// Applies `predict_batch`, which returns `column_count` values per row.
    fn predict_matrix<'py>(
        &self,
        py: Python<'py>,
        rows: &Matrix,
        thread_count: usize,
        column_count: usize,
        predict_batch: impl Fn(&Rows) -> Result<Vec<f64>, SvmError> + Sync,
    ) -> PyResult<OutputMatrix<'py>> {
        let rows = rows.as_rows()?;
        let row_cost = estimate_row_cost(self.expansion());
        let values = threads::predict(py, thread_count, &rows, row_cost, predict_batch)?;
        into_matrix(py, values, [rows.len(), column_count])
    }
}

#[pymethods]
impl Svm {
    /// Deserializes the state that `__reduce__` returns.
    #[new]
    fn new(state: &[u8]) -> PyResult<Self> {
        pickle::decode(state).map(Self)
    }

    /// The constructor that pickles from version 0.1.0 call.
    #[staticmethod]
    fn restore(state: &[u8]) -> PyResult<Self> {
        Self::new(state)
    }

    /// skops supports `__reduce__` only if the callable is the class itself.
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, (Vec<u8>,))> {
        Ok((py.get_type::<Self>(), (pickle::encode(&self.0)?,)))
    }

    #[getter]
    fn is_linear(&self) -> bool {
        matches!(self.expansion().kernel(), Kernel::Linear)
    }

    #[getter]
    fn has_probabilities(&self) -> bool {
        matches!(&self.0, FittedModel::Classifier(model) if model.calibration().is_some())
    }

    /// Why the solver stopped, phrased to follow the estimator's name.
    #[getter]
    fn stop_reason(&self) -> String {
        self.report().stop().to_string()
    }

    /// Returns the fitted attributes that all five estimators have, except `support_vectors_`.
    fn get_attributes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let expansion = self.expansion();
        let report = self.report();
        let to_int32 =
            |values: &[usize]| PyArray1::from_iter(py, values.iter().map(|&value| value as i32));
        let coefficients = self.apply_sign_convention(expansion.coefficients().to_vec());
        let coefficients_shape = [self.class_count().max(2) - 1, expansion.support_vectors().len()];
        let intercepts = self.apply_sign_convention(expansion.biases().to_vec());
        let iteration_counts =
            report.problems.iter().map(|problem| problem.iterations.try_into().unwrap_or(i32::MAX));

        let attributes = PyDict::new(py);
        attributes.set_item("support_", to_int32(&report.support_indices))?;
        attributes.set_item("n_support_", to_int32(expansion.class_sizes()))?;
        attributes.set_item("dual_coef_", into_matrix(py, coefficients, coefficients_shape)?)?;
        attributes.set_item("intercept_", PyArray1::from_vec(py, intercepts))?;
        attributes.set_item("n_iter_", PyArray1::from_iter(py, iteration_counts))?;
        attributes.set_item("fit_status_", u8::from(!report.converged()))?;
        attributes.set_item("_gamma", expansion.kernel().gamma().unwrap_or(0.0))?;
        Ok(attributes)
    }

    /// Returns the dual coefficients with a row per decision function and a column per support
    /// vector.
    fn get_expansion_coefficients<'py>(&self, py: Python<'py>) -> CsrArrays<'py> {
        let mut entries: (Vec<usize>, Vec<f64>) = Default::default();
        let mut offsets = vec![0];
        for terms in self.expansion().terms() {
            entries.extend(terms);
            offsets.push(entries.0.len());
        }
        let (indices, coefficients) = entries;
        (
            PyArray1::from_vec(py, self.apply_sign_convention(coefficients)),
            PyArray1::from_vec(py, indices),
            PyArray1::from_vec(py, offsets),
        )
    }

    /// Returns the (slope, intercept) of each class pair's Platt sigmoid, which maps the `svm`
    /// crate's decision value to the probability of the second class.
    fn get_platt_parameters(&self) -> PyResult<Vec<Option<(f64, f64)>>> {
        let calibration = self.classifier()?.calibration();
        let sigmoids = calibration.iter().flat_map(|calibration| &calibration.sigmoids);
        let parameters =
            sigmoids.map(|sigmoid| sigmoid.as_ref().map(|fit| (fit.slope, fit.intercept)));
        Ok(parameters.collect())
    }

    /// Returns one column per class pair, or a single column if the model is not a classifier.
    fn compute_decisions<'py>(
        &self,
        py: Python<'py>,
        rows: Matrix,
        thread_count: usize,
    ) -> PyResult<OutputMatrix<'py>> {
        let expansion = self.expansion();
        self.predict_matrix(py, &rows, thread_count, expansion.biases().len(), |rows| {
            Ok(self.apply_sign_convention(expansion.decision_function(rows)?))
        })
    }

    /// Returns the gradients of the decision functions, concatenated within each row.
    fn compute_gradients<'py>(
        &self,
        py: Python<'py>,
        rows: Matrix,
        thread_count: usize,
    ) -> PyResult<OutputMatrix<'py>> {
        let expansion = self.expansion();
        let column_count = expansion.biases().len() * expansion.support_vectors().features();
        self.predict_matrix(py, &rows, thread_count, column_count, |rows| {
            Ok(self.apply_sign_convention(expansion.decision_gradients(rows)?))
        })
    }

    /// Returns one column per class.
    fn compute_class_scores<'py>(
        &self,
        py: Python<'py>,
        rows: Matrix,
        thread_count: usize,
    ) -> PyResult<OutputMatrix<'py>> {
        let class_count = self.class_count();
        self.predict_matrix(py, &rows, thread_count, class_count, |rows| {
            self.expansion().map_decisions(rows, class_count, &aggregate_class_scores)
        })
    }

    fn compute_probabilities<'py>(
        &self,
        py: Python<'py>,
        rows: Matrix,
        thread_count: usize,
    ) -> PyResult<OutputMatrix<'py>> {
        let model = self.classifier()?;
        self.predict_matrix(py, &rows, thread_count, self.class_count(), |rows| {
            model.probabilities(rows)
        })
    }

    /// Returns the class index of each row. scikit-learn lets `break_ties` change after the fit.
    fn predict_classes<'py>(
        &self,
        py: Python<'py>,
        rows: Matrix,
        break_ties: bool,
        thread_count: usize,
    ) -> PyResult<Bound<'py, PyArray1<u32>>> {
        let model = self.classifier()?;
        let class_count = self.class_count();
        let tie_breaking = if break_ties { TieBreaking::Margin } else { TieBreaking::First };
        let vote = |decisions: &[f64], output: &mut [f64]| {
            output[0] = tie_breaking.winner(class_count, decisions).into();
        };
        let rows = rows.as_rows()?;
        let row_cost = estimate_row_cost(self.expansion());
        let class_indices = threads::predict(py, thread_count, &rows, row_cost, |rows| {
            if self.has_probabilities() {
                return model.predict_indices(rows);
            }
            let winners = self.expansion().map_decisions(rows, 1, &vote)?;
            Ok(winners.into_iter().map(|class_index| class_index as u32).collect())
        })?;
        Ok(PyArray1::from_vec(py, class_indices))
    }
}
