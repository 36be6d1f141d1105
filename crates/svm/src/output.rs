//! Allocation and validation of result arrays.

use crate::error::SvmError;

/// `row_count` rows of `width` zeros, or an error if the allocation fails.
pub(crate) fn allocate_output(row_count: usize, width: usize) -> Result<Vec<f64>, SvmError> {
    let length = row_count.saturating_mul(width);
    let mut output = Vec::new();
    output.try_reserve_exact(length).map_err(|_| SvmError::OutputTooLarge { row_count, width })?;
    output.resize(length, 0.0);
    Ok(output)
}

/// Has no early exit, so that it vectorises.
pub(crate) fn are_all_finite(values: &[f64]) -> bool {
    values.iter().fold(true, |are_finite, value| are_finite & value.is_finite())
}
