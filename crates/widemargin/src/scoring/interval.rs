//! 95% confidence intervals that respect groups and time blocks.

use std::collections::BTreeSet;

use widemargin_data::metrics::{NORMAL_QUANTILE_975 as Z, wilson_interval};

use super::{Metric, Predictions};
use crate::Error;

/// The jackknife deletes one of at most this many blocks of units at a time.
const MAX_BLOCK_COUNT: usize = 30;
/// Out-of-fold errors are correlated through the training rows that the folds share. This factor
/// on their variance brings the simulated coverage to 95%.
const CROSS_VALIDATION_VARIANCE_FACTOR: f64 = 1.5;

impl Predictions {
    /// For accuracy, Wilson's interval at the effective sample size. For the other metrics, Student's
    /// interval from the delete-a-block jackknife.
    pub(super) fn compute_interval(
        &self,
        metric: Metric,
        score: f64,
    ) -> Result<Option<(f64, f64)>, Error> {
        let variance_factor = self.repeat_count.map_or(1.0, |_| CROSS_VALIDATION_VARIANCE_FACTOR);
        let sample_size = self.compute_effective_row_count() / variance_factor;
        if metric == Metric::Accuracy && self.units.is_none() {
            return Ok(Some(wilson_interval(score, sample_size)));
        }
        let Some(half_width) = self.compute_jackknife_half_width(metric)? else { return Ok(None) };
        let half_width = half_width * variance_factor.sqrt();
        if metric == Metric::Accuracy {
            // Korn and Graubard: the size of an independent sample with the same normal interval.
            // Without errors there is no variance to measure, so each unit counts as one row.
            let equivalent_size = if half_width > 0.0 {
                score * (1.0 - score) * (Z / half_width).powi(2)
            } else {
                self.collect_units().len() as f64
            };
            return Ok(Some(wilson_interval(score, sample_size.min(equivalent_size))));
        }
        // A score at its bound has no jackknife variance, however few rows there are.
        let (minimum, maximum) = metric.range();
        let interval = ((score - half_width).max(minimum), (score + half_width).min(maximum));
        Ok((half_width > 0.0).then_some(interval))
    }

    /// Kish's formula, (Σw)² / Σw², for distinct rows.
    fn compute_effective_row_count(&self) -> f64 {
        let max_weight = self.weights.iter().copied().fold(0.0, f64::max);
        let ratios = || self.weights.iter().map(|weight| weight / max_weight);
        let count =
            ratios().sum::<f64>().powi(2) / ratios().map(|ratio| ratio * ratio).sum::<f64>();
        count / self.repeat_count.unwrap_or(1) as f64
    }

    fn get_unit(&self, row: usize) -> u32 {
        self.units.as_ref().map_or(row as u32, |units| units[row])
    }

    /// The distinct units with rows of positive weight, in ascending order.
    fn collect_units(&self) -> Vec<u32> {
        let rows = (0..self.weights.len()).filter(|&row| self.weights[row] > 0.0);
        BTreeSet::from_iter(rows.map(|row| self.get_unit(row))).into_iter().collect()
    }

    /// t · √((B − 1) / B · Σ (θ₍ᵦ₎ − θ̄)²), where θ₍ᵦ₎ is the score without block b of B.
    fn compute_jackknife_half_width(&self, metric: Metric) -> Result<Option<f64>, Error> {
        let units = self.collect_units();
        let block_count = units.len().min(MAX_BLOCK_COUNT);
        if block_count < 2 {
            return Ok(None);
        }
        let rows = 0..self.weights.len();
        let get_block =
            |row| units.partition_point(|&unit| unit < self.get_unit(row)) % block_count;
        let blocks: Vec<usize> = rows.clone().map(get_block).collect();
        let score_without = |block: usize| {
            let kept_rows: Vec<usize> = rows.clone().filter(|&row| blocks[row] != block).collect();
            self.select(&kept_rows).compute_score(metric)
        };
        let scores: Vec<f64> = (0..block_count).map(score_without).collect::<Result<_, _>>()?;
        let count = block_count as f64;
        let mean = scores.iter().sum::<f64>() / count;
        // `hypot` neither overflows nor underflows, whatever the target's unit.
        let norm = scores.iter().fold(0.0, |norm: f64, score| norm.hypot(score - mean));
        Ok(Some(compute_t_quantile(block_count - 1) * norm * ((count - 1.0) / count).sqrt()))
    }
}

/// The 97.5% quantile of Student's t distribution: tabulated for the fewest degrees of freedom,
/// and then within 0.5% by the Cornish-Fisher expansion.
fn compute_t_quantile(degrees_of_freedom: usize) -> f64 {
    const TABLE: [f64; 4] = [12.706, 4.303, 3.182, 2.776];
    let nu = degrees_of_freedom as f64;
    let first_term = (Z.powi(3) + Z) / (4.0 * nu);
    let second_term = (5.0 * Z.powi(5) + 16.0 * Z.powi(3) + 3.0 * Z) / (96.0 * nu * nu);
    let third_term =
        (3.0 * Z.powi(7) + 19.0 * Z.powi(5) + 17.0 * Z.powi(3) - 15.0 * Z) / (384.0 * nu.powi(3));
    TABLE.get(degrees_of_freedom - 1).copied().unwrap_or(Z + first_term + second_term + third_term)
}
