//! Bindings for `Perceptron`. Its state is `coef_` and `intercept_`, which Python owns.

use numpy::{PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use widemargin::data::Rows;
use widemargin::perceptron::{
    EarlyStopping, Hyperplane, Penalty, Perceptron, PerceptronModel, StopReason, Variant,
};

use crate::arrays::{FloatArray, Matrix, OutputMatrix, into_matrix};
use crate::labels::Labels;
use crate::parameters::Parameters;
use crate::{threads, value_error};

/// The tuple (`coef_`, `intercept_`).
#[derive(FromPyObject)]
pub(crate) struct Hyperplanes<'py>(PyReadonlyArray2<'py, f64>, FloatArray<'py>);

impl Hyperplanes<'_> {
    fn to_vec(&self) -> Vec<Hyperplane> {
        let Self(coefficients, intercepts) = self;
        let coefficients = coefficients.as_array();
        let pairs = coefficients.outer_iter().zip(intercepts.as_array());
        pairs.map(|(weights, &bias)| Hyperplane { weights: weights.to_vec(), bias }).collect()
    }

    fn to_model(&self) -> PyResult<PerceptronModel<u32>> {
        let hyperplanes = self.to_vec();
        let classes: Vec<u32> = (0..hyperplanes.len().max(2) as u32).collect();
        PerceptronModel::from_hyperplanes(&classes, hyperplanes).map_err(value_error)
    }
}

/// `coef_`, `intercept_`, the epoch count, and whether `max_iter` was reached.
type FitResult<'py> = (OutputMatrix<'py>, Bound<'py, PyArray1<f64>>, usize, bool);

fn read_penalty(parameters: &Parameters) -> PyResult<Penalty> {
    if parameters.is_none("penalty")? {
        return Ok(Penalty::None);
    }
    let alpha = parameters.get_float("alpha")?;
    let l1_ratio = parameters.get_float("l1_ratio")?;
    let penalties = [
        ("l2", Penalty::L2(alpha)),
        ("l1", Penalty::L1(alpha)),
        ("elasticnet", Penalty::ElasticNet { alpha, l1_ratio }),
    ];
    parameters.get_choice("penalty", &penalties)
}

fn read_early_stopping(parameters: &Parameters) -> PyResult<Option<EarlyStopping>> {
    let validation = match parameters.get_bool("early_stopping")? {
        true => Some(parameters.get_float("validation_fraction")?),
        false => None,
    };
    let max_stalled_epochs = parameters.get_count("n_iter_no_change")?;
    match parameters.get("tol", "a number or None")? {
        Some(tolerance) => Ok(Some(EarlyStopping { validation, tolerance, max_stalled_epochs })),
        None if validation.is_none() => Ok(None),
        None => Err(parameters.build_error("tol", "a number when early_stopping is True")),
    }
}

fn read_settings(parameters: &Parameters, is_partial_fit: bool) -> PyResult<Perceptron> {
    let settings = Perceptron::new()
        .learning_rate(parameters.get_float("eta0")?)
        .bias_rate(f64::from(parameters.get_bool("fit_intercept")?))
        .penalty(read_penalty(parameters)?)
        .shuffle(parameters.get_bool("shuffle")?)
        .max_epochs(parameters.get_count("max_iter")?);
    if is_partial_fit {
        if parameters.get_bool("early_stopping")? {
            return Err(parameters.build_error("early_stopping", "False for partial_fit"));
        }
        // Only the last weights persist between calls, so averaging and the pocket cannot apply.
        let variants = [("auto", Variant::Last), ("last", Variant::Last)];
        return Ok(settings.variant(parameters.get_choice("variant", &variants)?));
    }
    let variants = [
        ("auto", Variant::Auto),
        ("last", Variant::Last),
        ("averaged", Variant::Averaged),
        ("pocket", Variant::Pocket),
    ];
    let variant = parameters.get_choice("variant", &variants)?;
    Ok(settings.variant(variant).early_stopping(read_early_stopping(parameters)?))
}

/// Trains from `initial` or from zero weights. A partial fit runs one epoch.
#[pyfunction]
pub(crate) fn fit_perceptron<'py>(
    parameters: Parameters<'py>,
    rows: Matrix,
    labels: Labels,
    initial: Option<Hyperplanes>,
    is_partial_fit: bool,
    seed: u64,
    thread_count: usize,
) -> PyResult<FitResult<'py>> {
    let mut settings = read_settings(&parameters, is_partial_fit)?;
    settings = settings.seed(seed).class_weights(labels.class_weights());
    if let Some(initial) = initial {
        settings = settings.initial_lines(initial.to_vec());
    }
    let py = parameters.py();
    let rows = rows.as_rows()?;
    let classes: Vec<u32> = (0..labels.class_count() as u32).collect();
    let class_indices = labels.class_indices()?;
    let sample_weights = labels.sample_weights()?;
    let model = threads::run(py, thread_count, |observer| {
        let settings = settings.observer(observer);
        if !is_partial_fit {
            return settings.fit_weighted(&rows, class_indices, sample_weights);
        }
        let mut stream = settings.stream(&classes, rows.features())?;
        stream.partial_fit_weighted(&rows, class_indices, sample_weights)?;
        stream.model()
    })?;

    let hyperplanes = model.lines();
    let coefficients = hyperplanes.iter().flat_map(|hyperplane| &hyperplane.weights);
    Ok((
        into_matrix(py, coefficients.copied().collect(), [hyperplanes.len(), model.features()])?,
        PyArray1::from_iter(py, hyperplanes.iter().map(|hyperplane| hyperplane.bias)),
        model.epochs(),
        model.stop() == StopReason::EpochLimit,
    ))
}

/// The multiply-adds per row: its stored values, once for each hyperplane.
fn estimate_row_cost(model: &PerceptronModel<u32>, rows: &Rows) -> usize {
    model.lines().len() * rows.values().len().div_ceil(rows.len().max(1))
}

/// Returns w·x + b for each row and hyperplane.
#[pyfunction]
pub(crate) fn compute_linear_scores<'py>(
    py: Python<'py>,
    hyperplanes: Hyperplanes,
    rows: Matrix,
    thread_count: usize,
) -> PyResult<OutputMatrix<'py>> {
    let model = hyperplanes.to_model()?;
    let rows = rows.as_rows()?;
    let row_cost = estimate_row_cost(&model, &rows);
    let scores =
        threads::predict(py, thread_count, &rows, row_cost, |rows| model.decision_function(rows))?;
    into_matrix(py, scores, [rows.len(), model.lines().len()])
}

/// Returns the class index of each row.
#[pyfunction]
pub(crate) fn predict_linear_classes<'py>(
    py: Python<'py>,
    hyperplanes: Hyperplanes,
    rows: Matrix,
    thread_count: usize,
) -> PyResult<Bound<'py, PyArray1<u32>>> {
    let model = hyperplanes.to_model()?;
    let rows = rows.as_rows()?;
    let row_cost = estimate_row_cost(&model, &rows);
    let class_indices =
        threads::predict(py, thread_count, &rows, row_cost, |rows| model.predict_indices(rows))?;
    Ok(PyArray1::from_vec(py, class_indices))
}
