//! Conversion of a widemargin model and its scaler to LIBSVM's model and range.

use widemargin_data::{Label, Rows, Scaler};
use widemargin_svm::{Classifier, Kernel, KernelExpansion, Regressor, SvmError};

use crate::kernel::{get_kernel_type, replace_support_vectors};
use crate::model::{Model, SvmType, to_integer_label};
use crate::range::{Interval, Range};

/// The relative error that `svm-scale` makes anyway, by printing six digits.
const SCALING_TOLERANCE: f64 = 1e-6;

/// The files with which LIBSVM reproduces a model's predictions: `svm-scale -r` with the range, then
/// `svm-predict` with the model, and with `-b 1` if that has probabilities.
///
/// Tied votes may be resolved differently, and `svm-scale` rounds to six digits.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Export {
    /// The model file.
    pub model: Model,
    /// The range file.
    pub range: Range,
    /// LIBSVM's labels are integers. Other classes are numbered from 1, and listed here with their
    /// numbers; otherwise this is empty.
    pub renumbered: Vec<(i32, String)>,
}

/// Why LIBSVM's files cannot express a model.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Inexpressible {
    #[error("its kernel is not linear, polynomial, RBF or sigmoid")]
    Kernel,
    #[error("its labels maximise probability × class weight, but svm-predict ignores the weights")]
    ClassCosts,
    #[error("its features are scaled by rank or by another nonlinear map, but svm-scale is affine")]
    NonAffineScaling,
    #[error("it shifts the feature with index 0, which svm-scale skips wherever a row omits it")]
    IndexZero,
    #[error("the range of feature {index} is too wide or too narrow for svm-scale's arithmetic")]
    Range { index: u32 },
    #[error(
        "it has {feature_count} features, and needs a scaler and ascending indices for as many"
    )]
    FeatureCount { feature_count: usize },
    #[error(transparent)]
    Model(#[from] SvmError),
}

impl Export {
    /// Exports a classifier that was fitted to rows scaled by `scaler`. `indices` gives each
    /// feature's index in LIBSVM's data files, which is usually `1..`.
    pub fn classifier<L: Label>(
        classifier: &Classifier<L>,
        scaler: &Scaler,
        indices: impl IntoIterator<Item = u32>,
    ) -> Result<Self, Inexpressible> {
        if classifier.class_costs().is_some() {
            return Err(Inexpressible::ClassCosts);
        }
        let (expansion, range) = convert_expansion(classifier.machine(), scaler, indices)?;
        let names: Vec<String> = classifier.classes().labels().iter().map(L::to_string).collect();
        let integer_labels: Option<Vec<i32>> =
            names.iter().map(|name| to_integer_label(name.parse().ok()?)).collect();
        // Two classes can be spellings of one number, such as 1 and 01.
        let are_distinct =
            |labels: &Vec<i32>| labels.array_windows().all(|[left, right]| left != right);
        let (labels, renumbered) = match integer_labels.filter(are_distinct) {
            Some(labels) => (labels, Vec::new()),
            None => ((1..).take(names.len()).collect(), (1..).zip(names).collect()),
        };
        let calibration = classifier.calibration().cloned();
        let model = Model::new_classifier(SvmType::CSvc, labels, expansion, calibration)?;
        Ok(Self { model, range, renumbered })
    }

    /// Like [`classifier`](Self::classifier), for a regressor. It predicts in the units of the
    /// targets that it was fitted to.
    pub fn regressor(
        regressor: &Regressor,
        scaler: &Scaler,
        indices: impl IntoIterator<Item = u32>,
    ) -> Result<Self, Inexpressible> {
        let (expansion, range) = convert_expansion(regressor.machine(), scaler, indices)?;
        let model = Model::new_regressor(SvmType::EpsilonSvr, expansion, None);
        Ok(Self { model, range, renumbered: Vec::new() })
    }
}

fn convert_expansion(
    expansion: &KernelExpansion,
    scaler: &Scaler,
    indices: impl IntoIterator<Item = u32>,
) -> Result<(KernelExpansion, Range), Inexpressible> {
    let kernel = expansion.kernel();
    if get_kernel_type(kernel).is_none() || matches!(kernel, Kernel::Precomputed) {
        return Err(Inexpressible::Kernel);
    }
    let affine_maps = scaler.affine_parameters().ok_or(Inexpressible::NonAffineScaling)?;
    let feature_count = expansion.support_vectors().features();
    let indices: Vec<u32> = indices.into_iter().take(feature_count).collect();
    let is_ascending = indices.is_sorted_by(|left, right| left < right);
    if affine_maps.len() != feature_count || indices.len() != feature_count || !is_ascending {
        return Err(Inexpressible::FeatureCount { feature_count });
    }
    let mut features = Vec::new();
    for (&index, (origin, factor)) in indices.iter().zip(affine_maps) {
        features.push((index, invert_unit_interval(index, origin, factor)?));
    }
    let range = Range { labels: None, limits: Interval { min: 0.0, max: 1.0 }, features };
    Ok((reindex_features(expansion, &indices)?, range))
}

/// The values that (value − origin) · factor maps to 0 and 1.
fn invert_unit_interval(index: u32, origin: f64, factor: f64) -> Result<Interval, Inexpressible> {
    // Listing a constant feature with an empty interval drops it without a warning.
    if factor == 0.0 {
        return Ok(Interval { min: origin, max: origin });
    }
    if index == 0 && origin != 0.0 {
        return Err(Inexpressible::IndexZero);
    }
    let max = origin + factor.recip();
    let is_accurate = ((max - origin) * factor - 1.0).abs() <= SCALING_TOLERANCE;
    is_accurate.then_some(Interval { min: origin, max }).ok_or(Inexpressible::Range { index })
}

/// Moves feature `i` of each support vector to `indices[i]`.
fn reindex_features(
    expansion: &KernelExpansion,
    indices: &[u32],
) -> Result<KernelExpansion, SvmError> {
    let reindex = |(feature, value): (usize, f64)| (indices[feature] as usize, value);
    let entries = expansion.support_vectors().iter().map(|vector| vector.nonzeros().map(reindex));
    let feature_count = indices.last().map_or(0, |&last| last as usize) + 1;
    replace_support_vectors(expansion, Rows::from_entries(entries, feature_count)?)
}
