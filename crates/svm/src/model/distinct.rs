//! The merging of duplicate support vectors.

use super::blocked::Coefficients;
use super::parameters::ModelParameters;
use crate::duplicates::find_first_duplicates;

/// Keeps the first of each set of equal support vectors in a class, with their summed coefficients.
pub(super) fn merge_duplicates(parameters: &ModelParameters) -> Coefficients {
    let sizes = parameters.class_sizes.iter().enumerate();
    let classes: Vec<usize> =
        sizes.flat_map(|(class, &size)| std::iter::repeat_n(class, size)).collect();
    let indices = Vec::from_iter(0..classes.len() as u32);
    let get_class = |index: u32| classes[index as usize] as u64;
    let first_duplicates = find_first_duplicates(&parameters.support_vectors, &indices, get_class);

    let mut points = Vec::new();
    let mut class_sizes = vec![0; parameters.class_sizes.len()];
    let mut merged_indices = Vec::with_capacity(indices.len());
    for (index, &first) in first_duplicates.iter().enumerate() {
        if first as usize == index {
            merged_indices.push(points.len());
            points.push(first);
            class_sizes[classes[index]] += 1;
        } else {
            merged_indices.push(merged_indices[first as usize]);
        }
    }
    let merge_row = |row: &[f64]| {
        let mut merged = vec![0.0; points.len()];
        row.iter().zip(&merged_indices).for_each(|(value, &index)| merged[index] += value);
        merged
    };
    let values = parameters.coefficients.chunks(indices.len().max(1)).flat_map(merge_row).collect();
    Coefficients { points, class_sizes, values }
}
