//! Human-readable number formatting.

use widemargin::Metric;

/// `12,345`.
pub(crate) fn format_count(value: usize) -> String {
    indicatif::HumanCount(value as u64).to_string()
}

/// `1 row`, `2 rows`, `3 classes`.
pub(crate) fn format_quantity(quantity: usize, noun: &str) -> String {
    let suffix = match quantity {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{} {noun}{suffix}", format_count(quantity))
}

/// A sum of row weights, which is an integer for unweighted data.
pub(crate) fn format_weight(weight: f64) -> String {
    let is_integer = weight.fract() == 0.0 && weight < 1e15;
    if is_integer { format_count(weight as usize) } else { format_number(weight) }
}

/// A percentage with one decimal, or up to three when it is close to 100%.
pub(crate) fn format_percent(fraction: f64) -> String {
    let decimals = match fraction {
        0.995..0.9999 => 2,
        0.9999..1.0 => 3,
        _ => 1,
    };
    format_fixed_percent(fraction, decimals)
}

/// A percentage that is never rounded up to 100%.
pub(crate) fn format_fixed_percent(fraction: f64, decimals: usize) -> String {
    let upper_bound = if fraction < 1.0 { 100.0 - 0.1_f64.powi(decimals as i32) } else { f64::MAX };
    format!("{:.decimals$}%", (100.0 * fraction).min(upper_bound))
}

/// Four significant digits, or the nearest integer for magnitudes from 10³ to 10⁹.
pub(crate) fn format_number(value: f64) -> String {
    if (1e3..1e9).contains(&value.abs()) {
        let sign = if value < 0.0 { "-" } else { "" };
        return format!("{sign}{}", format_count(value.abs().round() as usize));
    }
    let scientific = format!("{value:.3e}");
    match scientific.parse::<f64>() {
        Ok(value) if value == 0.0 || (1e-4..=1e3).contains(&value.abs()) => value.to_string(),
        Ok(value) => format!("{value:e}"),
        Err(_) => scientific,
    }
}

/// Whether scores in `metric` are printed as percentages.
pub(crate) fn is_percentage(metric: Metric) -> bool {
    matches!(metric, Metric::Accuracy | Metric::BalancedAccuracy)
}

/// `97.4%` for an accuracy, `0.9912` for an AUC.
pub(crate) fn format_score(metric: Metric, score: f64) -> String {
    match metric {
        Metric::Mae | Metric::Rmse => format_number(score),
        _ if is_percentage(metric) => format_percent(score),
        _ => format!("{score:.4}"),
    }
}

/// A difference between two scores: `2.5 pp` (percentage points) for an accuracy.
pub(crate) fn format_score_difference(metric: Metric, difference: f64) -> String {
    if is_percentage(metric) {
        format!("{:.1} pp", 100.0 * difference)
    } else {
        format_score(metric, difference)
    }
}

/// `accuracy 97.4%`.
pub(crate) fn format_named_score(metric: Metric, score: f64) -> String {
    format!("{metric} {}", format_score(metric, score))
}

/// `removed 25 of 100 rows (25.0%)`.
pub(crate) fn format_pruning_rate(removed_count: usize, row_count: usize) -> String {
    let removed = format_count(removed_count);
    let rate = format_percent(removed_count as f64 / row_count.max(1) as f64);
    format!("removed {removed} of {} ({rate})", format_quantity(row_count, "row"))
}

pub(crate) fn format_seconds(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.0} ms", 1000.0 * seconds) } else { format!("{seconds:.1} s") }
}
