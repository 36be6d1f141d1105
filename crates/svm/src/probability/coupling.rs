//! Class probabilities from pairwise ones, by the second method of Wu, Lin and Weng (2004).

use super::platt::PlattScaler;
use crate::error::SvmError;
use crate::pairs::{class_pairs, count_pairs};

/// The map from a classifier's decision values to probabilities.
#[derive(Debug, Clone, PartialEq)]
pub struct Calibration {
    /// One for each of the [`class_pairs`](crate::class_pairs), or `None` where a class had no rows.
    pub sigmoids: Vec<Option<PlattScaler>>,
}

impl Calibration {
    /// Pairwise probabilities are clamped to this distance from 0 and 1.
    pub const MIN_PROBABILITY: f64 = 1e-7;
    /// The stopping tolerance of pairwise coupling, times the class count.
    pub const TOLERANCE: f64 = 0.005;
    /// Its iteration limit is the larger of this and the class count.
    pub const MIN_ITERATION_LIMIT: usize = 100;

    /// Converts one row's `decisions`, one per pair of classes, to one probability per class.
    /// Returns an error if either length does not match the number of sigmoids.
    pub fn write_probabilities(
        &self,
        decisions: &[f64],
        probabilities: &mut [f64],
    ) -> Result<(), SvmError> {
        let pair_count = count_pairs(probabilities.len());
        self.validate(pair_count)?;
        SvmError::check_count("decision values", decisions.len(), pair_count)?;
        let mut coupling = PairwiseCoupling::new(self, probabilities.len());
        probabilities.copy_from_slice(coupling.compute_probabilities(decisions));
        Ok(())
    }

    pub(crate) fn validate(&self, pair_count: usize) -> Result<(), SvmError> {
        SvmError::check_count("sigmoids", self.sigmoids.len(), pair_count)?;
        if self.sigmoids.iter().flatten().all(PlattScaler::is_finite) {
            Ok(())
        } else {
            Err(SvmError::InvalidModel("a sigmoid's slope or intercept is not finite".into()))
        }
    }
}

/// With rᵢⱼ = P(i | i or j), finds the distribution p that minimises Σ (rⱼᵢpᵢ − rᵢⱼpⱼ)² = pᵀQp.
#[derive(Debug)]
pub(crate) struct PairwiseCoupling<'a> {
    calibration: &'a Calibration,
    /// Q, in row-major order.
    matrix: Vec<f64>,
    /// Qp
    product: Vec<f64>,
    probabilities: Vec<f64>,
}

impl<'a> PairwiseCoupling<'a> {
    pub(crate) fn new(calibration: &'a Calibration, class_count: usize) -> Self {
        Self {
            calibration,
            matrix: vec![0.0; class_count * class_count],
            product: vec![0.0; class_count],
            probabilities: vec![0.0; class_count],
        }
    }

    /// The Bayes decision: the first class that maximises probability × misclassification cost.
    pub(crate) fn select_class(&mut self, decisions: &[f64], costs: Option<&[f64]>) -> u32 {
        let probabilities = self.compute_probabilities(decisions);
        let get_score =
            |class: usize| probabilities[class] * costs.map_or(1.0, |costs| costs[class]);
        let select_better =
            |best, class| if get_score(class) > get_score(best) { class } else { best };
        (0..probabilities.len()).fold(0, select_better) as u32
    }

    /// A class that had no rows has a probability of zero.
    pub(crate) fn compute_probabilities(&mut self, decisions: &[f64]) -> &[f64] {
        let class_count = self.probabilities.len();
        self.matrix.fill(0.0);
        self.probabilities.fill(0.0);
        let mut fitted_count = 0;
        let inputs = self.calibration.sigmoids.iter().zip(decisions);
        for ((i, j), (sigmoid, &decision)) in class_pairs(class_count).zip(inputs) {
            let Some(sigmoid) = sigmoid else { continue };
            let r_ji = sigmoid
                .probability(decision)
                .clamp(Calibration::MIN_PROBABILITY, 1.0 - Calibration::MIN_PROBABILITY);
            let r_ij = 1.0 - r_ji;
            self.matrix[i * class_count + i] += r_ji * r_ji;
            self.matrix[j * class_count + j] += r_ij * r_ij;
            self.matrix[i * class_count + j] = -r_ij * r_ji;
            self.matrix[j * class_count + i] = -r_ij * r_ji;
            self.probabilities[i] = r_ij;
            self.probabilities[j] = r_ji;
            fitted_count += 1;
        }
        // A single pair needs no coupling.
        if fitted_count > 1 {
            self.run_coordinate_descent();
        }
        &self.probabilities
    }

    /// Starts from the uniform distribution, and stops when every (Qp)ₜ is near pᵀQp.
    fn run_coordinate_descent(&mut self) {
        let Self { matrix, product, probabilities: p, .. } = self;
        let class_count = p.len();
        let present_classes =
            (0..class_count).filter(|class| matrix[class * class_count + class] > 0.0);
        let present_count = present_classes.clone().count() as f64;
        present_classes.clone().for_each(|class| p[class] = 1.0 / present_count);
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        for _ in 0..class_count.max(Calibration::MIN_ITERATION_LIMIT) {
            for (entry, row) in product.iter_mut().zip(matrix.chunks(class_count)) {
                *entry = dot(row, p);
            }
            let mut objective = dot(p, product);
            let is_optimal =
                |t: usize| (product[t] - objective).abs() < Calibration::TOLERANCE / present_count;
            if present_classes.clone().all(is_optimal) {
                break;
            }
            for t in present_classes.clone() {
                let row = &matrix[t * class_count..][..class_count];
                let step = (objective - product[t]) / row[t];
                let normalizer = 1.0 / (1.0 + step);
                objective = (objective + step * (step * row[t] + 2.0 * product[t]))
                    * normalizer
                    * normalizer;
                p[t] += step;
                p.iter_mut().for_each(|p| *p *= normalizer);
                product
                    .iter_mut()
                    .zip(row)
                    .for_each(|(entry, q)| *entry = (*entry + step * q) * normalizer);
            }
        }
    }
}
