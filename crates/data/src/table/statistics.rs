//! The statistics that fitting a schema needs.

/// The smallest value of the `(value, weight)` pairs with half the weight at or below it, found by
/// quickselect.
pub(super) fn weighted_median(mut pairs: &mut [(f64, f64)]) -> Option<f64> {
    let sum_weights = |pairs: &[(f64, f64)]| pairs.iter().map(|pair| pair.1).sum::<f64>();
    let mut remaining_weight = sum_weights(pairs) / 2.0;
    let mut median = None;
    while !pairs.is_empty() {
        let middle = (pairs.len() - 1) / 2;
        let (below, &mut (value, weight), above) =
            pairs.select_nth_unstable_by(middle, |left, right| left.0.total_cmp(&right.0));
        median = Some(value + 0.0);
        let weight_below = sum_weights(below);
        if weight_below >= remaining_weight {
            pairs = below;
        } else if weight_below + weight >= remaining_weight {
            break;
        } else {
            remaining_weight -= weight_below + weight;
            pairs = above;
        }
    }
    median
}

/// Whether Pearson's χ² test rejects the independence of `(row, column)` observations with
/// a z-score above `min_z_score`, by the Wilson–Hilferty approximation.
pub(super) fn are_dependent(observations: &[(usize, usize)], min_z_score: f64) -> bool {
    let row_count = observations.iter().map(|&(row, _)| row + 1).max().unwrap_or(0);
    let column_count = observations.iter().map(|&(_, column)| column + 1).max().unwrap_or(0);
    let mut counts = vec![0.0; row_count * column_count];
    let mut row_totals = vec![0.0; row_count];
    let mut column_totals = vec![0.0; column_count];
    for &(row, column) in observations {
        counts[row * column_count + column] += 1.0;
        row_totals[row] += 1.0;
        column_totals[column] += 1.0;
    }
    let mut chi_squared = 0.0;
    for (index, count) in counts.into_iter().enumerate() {
        let margins = row_totals[index / column_count] * column_totals[index % column_count];
        let expected = margins / observations.len() as f64;
        if expected > 0.0 {
            chi_squared += f64::powi(count - expected, 2) / expected;
        }
    }
    let count_free = |totals: &[f64]| totals.iter().filter(|&&total| total > 0.0).skip(1).count();
    let degrees_of_freedom = (count_free(&row_totals) * count_free(&column_totals)) as f64;
    let variance = 2.0 / (9.0 * degrees_of_freedom);
    let z_score = ((chi_squared / degrees_of_freedom).cbrt() - (1.0 - variance)) / variance.sqrt();
    degrees_of_freedom > 0.0 && z_score > min_z_score
}

/// The index of each value's bin, among `bin_count` of equal frequency.
pub(super) fn bin_by_quantile(values: &[f64], bin_count: usize) -> Vec<usize> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let get_bin =
        |value: &f64| bin_count * sorted.partition_point(|other| other < value) / sorted.len();
    values.iter().map(get_bin).collect()
}
