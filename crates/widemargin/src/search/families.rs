//! The families of models that each effort considers.

use widemargin_data::Scaling;
use widemargin_data::table::Targets;

use super::{Effort, SearchOptions};
use crate::dataset::count_scores;
use crate::decision::Objective;
use crate::estimator::MAX_ONE_VS_ONE_CLASS_COUNT;
use crate::{Dataset, EstimatorKind, Family, KernelKind, Metric, MetricLearning};

/// Rows are wide and sparse, as text is, with this many features and at most this density.
const MIN_WIDE_FEATURE_COUNT: usize = 1000;
const MAX_WIDE_DENSITY: f64 = 0.1;
/// With more features, a full metric has more parameters than a few thousand gradients can fix.
const MAX_FULL_METRIC_FEATURE_COUNT: usize = 300;
/// With more features, dense gradients cost more than the rest of the search.
const MAX_DIAGONAL_METRIC_FEATURE_COUNT: usize = 4000;
/// A target is skewed if its upper tail is this many times as long as its lower one.
const MIN_TAIL_RATIO: f64 = 2.0;
/// The most rounds of a diagonal metric and of a full one.
const STANDARD_ROUND_COUNTS: (u8, u8) = (3, 1);
const THOROUGH_ROUND_COUNTS: (u8, u8) = (4, 3);

/// The Euclidean kernels also try this metric, which the Laplacian kernel has learned already.
const SECOND_DIAGONAL_ROUND: MetricLearning = MetricLearning::Diagonal { round_count: 2 };
const LAPLACIAN: EstimatorKind = EstimatorKind::KernelSvm(KernelKind::Laplacian);
const EXPONENTIAL: EstimatorKind = EstimatorKind::KernelSvm(KernelKind::Exponential);
const RBF: EstimatorKind = EstimatorKind::KernelSvm(KernelKind::Rbf);

/// The families that the settings allow. The first is the one to use if no trial finishes.
pub(super) fn list_families(
    options: &SearchOptions,
    data: &Dataset,
    objective: &Objective,
) -> Vec<Family> {
    let mut families = if options.has_one_family() {
        vec![Family::new(options.estimator.unwrap_or(RBF), options.scaling.unwrap_or_default())]
    } else {
        list_searched_families(options, data)
    };
    if searches_class_balance(options, objective) {
        let weighs_classes_equally =
            matches!(objective.metric, Metric::BalancedAccuracy | Metric::Auc);
        families.iter_mut().for_each(|family| {
            family.class_balance = if weighs_classes_equally { 1.0 } else { 0.5 }
        });
    }
    families
}

/// Whether the classes' costs are searched. A fixed C is taken to be the cost of every class.
pub(super) fn searches_class_balance(options: &SearchOptions, objective: &Objective) -> bool {
    objective.favors_rare_classes() && options.c.is_none_or(|range| range.low < range.high)
}

fn list_searched_families(options: &SearchOptions, data: &Dataset) -> Vec<Family> {
    let rows = &data.rows;
    let feature_count = rows.features();
    let has_many_classes = count_scores(&data.targets) > MAX_ONE_VS_ONE_CLASS_COUNT;
    let is_wide = feature_count >= MIN_WIDE_FEATURE_COUNT && rows.density() <= MAX_WIDE_DENSITY;
    let is_thorough = options.effort == Effort::Thorough;
    let estimators = match options.estimator {
        Some(estimator) => vec![estimator],
        None if has_many_classes
            || (is_wide && feature_count > MAX_DIAGONAL_METRIC_FEATURE_COUNT) =>
        {
            vec![EstimatorKind::LinearSvm, RBF]
        }
        None if is_wide => vec![EstimatorKind::LinearSvm, RBF, LAPLACIAN],
        None if is_thorough => vec![LAPLACIAN, RBF, EXPONENTIAL, EstimatorKind::LinearSvm],
        None => vec![LAPLACIAN, RBF, EstimatorKind::LinearSvm],
    };
    let scaling = options.scaling.unwrap_or(Scaling::Robust);
    let mut families = Vec::new();
    for estimator in estimators {
        let base_family = Family::new(estimator, scaling);
        families.push(base_family);
        if options.scaling.is_none() && estimator != LAPLACIAN {
            if is_wide {
                families.push(Family::new(estimator, Scaling::UnitNorm));
            } else if is_thorough || estimator == RBF {
                // Robust scaling is not affine, and so distorts a smooth function of clean features.
                families.push(Family::new(estimator, Scaling::MinMax));
            }
        }
        if !options.skips_metric_learning && !has_many_classes {
            let metrics = list_metrics(estimator, feature_count, is_thorough);
            families.extend(
                metrics
                    .into_iter()
                    .map(|metric_learning| Family { metric_learning, ..base_family }),
            );
        }
    }
    families
}

/// The L1 distance is aligned with the axes, so it takes only a diagonal metric.
fn list_metrics(
    estimator: EstimatorKind,
    feature_count: usize,
    is_thorough: bool,
) -> Vec<MetricLearning> {
    let (diagonal_count, full_count) =
        if is_thorough { THOROUGH_ROUND_COUNTS } else { STANDARD_ROUND_COUNTS };
    let diagonal = (1..=diagonal_count).map(|round_count| MetricLearning::Diagonal { round_count });
    let full = (1..=full_count).map(|round_count| MetricLearning::Full { round_count });
    match estimator {
        _ if feature_count > MAX_DIAGONAL_METRIC_FEATURE_COUNT => Vec::new(),
        LAPLACIAN => diagonal.collect(),
        RBF | EXPONENTIAL if feature_count > MAX_FULL_METRIC_FEATURE_COUNT => {
            vec![SECOND_DIAGONAL_ROUND]
        }
        RBF | EXPONENTIAL => full.chain([SECOND_DIAGONAL_ROUND]).collect(),
        _ => Vec::new(),
    }
}

/// Whether a logarithm of the target is worth trying.
pub(super) fn is_skewed(targets: &Targets) -> bool {
    let Targets::Continuous(values) = targets else { return false };
    let mut sorted = values.clone();
    sorted.sort_by(f64::total_cmp);
    let [low, median, high] =
        [0.02, 0.5, 0.98].map(|level| sorted[(level * sorted.len() as f64) as usize]);
    low >= 0.0 && high - median > MIN_TAIL_RATIO * (median - low)
}
