//! A fitted pipeline: the model that the command line reads and writes.

use std::path::PathBuf;

use numpy::PyArray1;
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};
use widemargin::parts::Member;
use widemargin::{Dataset, Error, Rows};

use super::frame::Frame;
use super::problem::TargetValues;
use super::{columns, report};
use crate::arrays::{FloatArray, Matrix, OutputMatrix, into_matrix};
use crate::svm::estimate_row_cost;
use crate::{threads, value_error};

/// A row of a partitioned SVM reaches a few leaves, which together have at most about this many
/// support vectors.
const MAX_REACHED_SUPPORT_VECTOR_COUNT: usize = 10_000;

#[pyclass(frozen, module = "widemargin._core")]
pub(crate) struct Model(pub(super) widemargin::Model);

impl Model {
    /// The number of classes, or 1 if the model is not a classifier.
    fn class_count(&self) -> usize {
        self.0.classes().map_or(1, |classes| classes.len())
    }

    /// Estimates the multiply-adds that `member` needs to predict one row.
    fn estimate_member_cost(&self, member: &Member) -> usize {
        let feature_count = self.0.feature_count();
        match (member.estimator.expansion(), member.estimator.support_vector_count()) {
            (Some(expansion), _) => estimate_row_cost(expansion),
            (None, Some(count)) => count.min(MAX_REACHED_SUPPORT_VECTOR_COUNT) * feature_count,
            (None, None) => self.class_count() * feature_count,
        }
    }

    fn predict<T: Send>(
        &self,
        py: Python<'_>,
        rows: &Rows,
        thread_count: usize,
        predict_batch: impl Fn(&Rows) -> Result<Vec<T>, Error> + Sync,
    ) -> PyResult<Vec<T>> {
        let costs = self.0.members().iter().map(|member| self.estimate_member_cost(member));
        threads::predict(py, thread_count, rows, costs.sum(), predict_batch)
    }
}

#[pymethods]
impl Model {
    /// Parses the model file that `__reduce__` returns.
    #[new]
    fn new(json: &[u8]) -> PyResult<Self> {
        let json = str::from_utf8(json).map_err(value_error)?;
        widemargin::Model::from_json(json).map(Self).map_err(value_error)
    }

    /// The constructor that pickles from version 0.1.0 call.
    #[staticmethod]
    fn restore(json: &[u8]) -> PyResult<Self> {
        Self::new(json)
    }

    /// The pickled state is the model file, which later versions can read.
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, (Vec<u8>,))> {
        let json = self.0.to_json().map_err(value_error)?;
        Ok((py.get_type::<Self>(), (json.into_bytes(),)))
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        py.detach(|| widemargin::Model::load(path)).map(Self).map_err(|error| {
            if let Error::File { cause, .. } = &error
                && let Some(cause) = cause.downcast_ref::<std::io::Error>()
            {
                // The kind selects the `OSError` subclass, and the message contains the path.
                return std::io::Error::new(cause.kind(), error.to_string()).into();
            }
            value_error(error)
        })
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).map_err(|error| PyOSError::new_err(error.to_string()))
    }

    fn to_onnx(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        py.detach(|| widemargin_onnx::export_model(&self.0)).map_err(value_error)
    }

    #[getter]
    fn has_probabilities(&self) -> bool {
        self.0.has_probabilities()
    }

    fn get_report<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        report::export_report(py, &self.0)
    }

    /// Describes the input columns in the model's schema.
    fn describe_inputs<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let inputs = PyDict::new(py);
        inputs.set_item("feature_count", self.0.feature_count())?;
        match self.0.schema() {
            Some(schema) if schema.is_sparse() => {
                inputs.set_item("svmlight_columns", columns::find_svmlight_columns(schema))?;
            }
            Some(schema) => {
                inputs.set_item("names", schema.inputs().collect::<Vec<_>>())?;
                inputs.set_item("has_header", schema.header().is_some())?;
                inputs.set_item("is_identity", columns::is_identity(schema))?;
            }
            None => {}
        }
        Ok(inputs)
    }

    /// Fits a schema to a data frame and its named target, if any, and encodes the frame.
    #[staticmethod]
    fn encode_training_frame<'py>(
        py: Python<'py>,
        frame: Frame,
        target: Option<(String, TargetValues)>,
        weights: Option<FloatArray>,
        thread_count: usize,
    ) -> PyResult<Bound<'py, PyDict>> {
        let weights = weights.map(|weights| weights.as_array().to_vec());
        match target {
            Some(target) => {
                columns::encode_training_frame(py, &frame, target, weights, thread_count)
            }
            None => columns::encode_unlabelled_frame(py, &frame, thread_count),
        }
    }

    /// Returns the features of a data frame, with notes such as those on unseen categories.
    fn encode_frame<'py>(
        &self,
        py: Python<'py>,
        frame: Frame,
        thread_count: usize,
    ) -> PyResult<(Bound<'py, PyAny>, Vec<String>)> {
        columns::encode_frame(py, &self.0.columns(), &frame, thread_count)
    }

    /// Returns the class index of each row.
    fn predict_classes<'py>(
        &self,
        py: Python<'py>,
        rows: Matrix,
        thread_count: usize,
    ) -> PyResult<Bound<'py, PyArray1<u32>>> {
        let rows = rows.as_rows()?;
        let indices = self.predict(py, &rows, thread_count, |rows| self.0.predict_indices(rows))?;
        Ok(PyArray1::from_vec(py, indices))
    }

    /// Returns one column per class if there are three or more, and otherwise a single column.
    fn compute_scores<'py>(
        &self,
        py: Python<'py>,
        rows: Matrix,
        thread_count: usize,
    ) -> PyResult<OutputMatrix<'py>> {
        let rows = rows.as_rows()?;
        let column_count = if self.class_count() > 2 { self.class_count() } else { 1 };
        let scores =
            self.predict(py, &rows, thread_count, |rows| self.0.decision_function(rows))?;
        into_matrix(py, scores, [rows.len(), column_count])
    }

    fn compute_probabilities<'py>(
        &self,
        py: Python<'py>,
        rows: Matrix,
        thread_count: usize,
    ) -> PyResult<OutputMatrix<'py>> {
        let rows = rows.as_rows()?;
        let values = self.predict(py, &rows, thread_count, |rows| self.0.probabilities(rows))?;
        into_matrix(py, values, [rows.len(), self.class_count()])
    }

    fn compute_interval_half_width(&self, level: f64) -> PyResult<f64> {
        self.0.compute_interval_half_width(level).map_err(value_error)
    }

    /// Returns (column, mean loss of score, standard deviation), most important first.
    fn compute_importances(
        &self,
        py: Python<'_>,
        rows: Matrix,
        target: TargetValues,
        sample_weights: FloatArray,
        thread_count: usize,
    ) -> PyResult<Vec<(String, f64, f64)>> {
        let sample_weights = sample_weights.as_array().to_vec();
        let dataset = Dataset::new(rows.as_rows()?, target.to_targets()?)
            .and_then(|dataset| dataset.weighted(sample_weights))
            .map_err(value_error)?;
        let importances = threads::run(py, thread_count, |observer| {
            self.0.measure_importances(&dataset, &observer)
        })?;
        Ok(importances.into_iter().map(|item| (item.column, item.loss, item.deviation)).collect())
    }

    /// For a linear model, returns each decision function's weight for each scaled input feature,
    /// and whether the decision functions are one-vs-one.
    fn get_linear_weights<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<Option<(OutputMatrix<'py>, bool)>> {
        let member = &self.0.members()[0];
        let is_projected = member.preprocessor.projection().is_some();
        let Some(functions) = self.0.linear_weights().filter(|_| !is_projected) else {
            return Ok(None);
        };
        let feature_count = self.0.feature_count();
        let selected_features = member.preprocessor.selected_features();
        let mut weights = vec![0.0; functions.len() * feature_count];
        for (output, function) in weights.chunks_mut(feature_count).zip(&functions) {
            for (index, &weight) in function.iter().enumerate() {
                output[selected_features.map_or(index, |features| features[index] as usize)] =
                    weight;
            }
        }
        let weights = into_matrix(py, weights, [functions.len(), feature_count])?;
        Ok(Some((weights, member.estimator.expansion().is_some())))
    }
}
