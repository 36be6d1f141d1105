//! The scores of a one-vs-rest classifier.

/// Two classes share one score, and more have one each.
pub fn count_scores(class_count: usize) -> usize {
    if class_count == 2 { 1 } else { class_count }
}

/// The class that one row's scores predict. A tie goes to the earlier class.
pub fn select_class(scores: &[f64]) -> u32 {
    let keep_higher =
        |best: usize, next: usize| if scores[next] > scores[best] { next } else { best };
    match scores {
        [score] => u32::from(*score > 0.0),
        _ => (1..scores.len()).fold(0, keep_higher) as u32,
    }
}
