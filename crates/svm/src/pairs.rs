//! The indexing of one-vs-one class pairs.

/// The pairs of classes in the order of a model's decision functions: (0, 1), (0, 2), … (1, 2), …
pub fn class_pairs(class_count: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
    (0..class_count)
        .flat_map(move |first| (first + 1..class_count).map(move |second| (first, second)))
}

pub(crate) fn count_pairs(class_count: usize) -> usize {
    class_count.saturating_mul(class_count.saturating_sub(1)) / 2
}

/// The index of (`first`, `second`) in [`class_pairs`].
pub(crate) fn get_pair_index(class_count: usize, first: usize, second: usize) -> usize {
    first * (2 * class_count - first - 1) / 2 + second - first - 1
}

/// A support vector has one coefficient per other class, or a single one without classes.
pub(crate) fn count_coefficient_rows(class_count: usize) -> usize {
    class_count.max(2) - 1
}
