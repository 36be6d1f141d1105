//! The Python dataclass `Problem`: a pipeline's parameters and its training data.

use numpy::PyReadonlyArray1;
use numpy::prelude::*;
use pyo3::prelude::*;
use widemargin::data::Classes;
use widemargin::data::folds::Split;
use widemargin::data::table::Targets;
use widemargin::{Dataset, Pipeline};

use super::settings::{read_classifier_settings, read_regressor_settings};
use crate::arrays::{FloatArray, IndexArray, Matrix};
use crate::parameters::Parameters;
use crate::value_error;

/// The training and test row indices of one cross-validation split.
type Fold<'py> = (PyReadonlyArray1<'py, usize>, PyReadonlyArray1<'py, usize>);

#[derive(FromPyObject)]
pub(crate) struct Problem<'py> {
    parameters: Parameters<'py>,
    rows: Matrix<'py>,
    target: TargetValues<'py>,
    /// `None` for regression and for balanced class weights.
    class_factors: Option<Vec<f64>>,
    weights: Option<FloatArray<'py>>,
    groups: Option<IndexArray<'py>>,
    times: Option<FloatArray<'py>>,
    folds: Option<Vec<Fold<'py>>>,
}

/// Regression targets, or the class names and each row's index into them.
#[derive(FromPyObject)]
pub(crate) enum TargetValues<'py> {
    Continuous(FloatArray<'py>),
    Classes(Vec<String>, IndexArray<'py>),
}

impl TargetValues<'_> {
    pub(super) fn to_targets(&self) -> PyResult<Targets> {
        match self {
            Self::Continuous(values) => Ok(Targets::Continuous(values.to_vec()?)),
            Self::Classes(names, name_indices) => {
                let (classes, class_by_name) = Classes::encode(names).map_err(value_error)?;
                if classes.len() < names.len() {
                    let cause = "some labels denote the same number, so the model would merge them";
                    return Err(value_error(format!("{cause}: {names:?}")));
                }
                let name_indices = name_indices.as_slice()?.iter();
                let indices = name_indices.map(|&name| class_by_name[name as usize]).collect();
                Ok(Targets::Classes { classes, indices })
            }
        }
    }
}

impl Problem<'_> {
    pub(super) fn build_pipeline(&self) -> PyResult<Pipeline> {
        match &self.target {
            TargetValues::Continuous(_) => read_regressor_settings(&self.parameters),
            TargetValues::Classes(names, _) => {
                read_classifier_settings(&self.parameters, names, self.class_factors.as_deref())
            }
        }
    }

    pub(super) fn build_dataset(&self) -> PyResult<Dataset<'_>> {
        let weights = self.weights.as_ref().map(|weights| weights.to_vec()).transpose()?;
        let groups = self.groups.as_ref().map(|groups| groups.to_vec()).transpose()?;
        let times = self.times.as_ref().map(|times| times.to_vec()).transpose()?;
        let dataset = Dataset::new(self.rows.as_rows()?, self.target.to_targets()?)
            .and_then(|dataset| dataset.weighted(weights)?.grouped(groups)?.timed(times))
            .map_err(value_error)?;
        let Some(folds) = &self.folds else { return Ok(dataset) };
        let to_split =
            |(train, test): &Fold| Ok(Split { train: train.to_vec()?, test: test.to_vec()? });
        let splits = folds.iter().map(to_split).collect::<PyResult<_>>()?;
        dataset.with_folds(splits).map_err(value_error)
    }
}
