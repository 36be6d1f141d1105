//! Precomputed kernels, whose rows are `0:serial 1:K(x, x₁) 2:K(x, x₂) …`.

use widemargin_data::{DataError, Row, Rows};
use widemargin_io::limits::{MAX_FEATURE_INDEX, MAX_VALUES};

use crate::error::LibsvmError;

/// The index of a training row's own column, if the row has a valid one.
pub(crate) fn read_serial(row: Row) -> Option<u32> {
    let serial = row.get(0);
    let is_index = serial.fract() == 0.0 && (1.0..=MAX_FEATURE_INDEX.into()).contains(&serial);
    is_index.then_some(serial as u32)
}

/// One-hot support vectors, each of which selects the kernel value at one serial number.
pub(crate) fn build_support_vectors(serials: Vec<u32>) -> Result<Rows<'static>, DataError> {
    let count = serials.len();
    let max_serial = serials.iter().copied().max().unwrap_or(0);
    let offsets: Vec<usize> = (0..=count).collect();
    Rows::sparse(offsets, serials, vec![1.0; count], max_serial as usize + 1)
}

/// LIBSVM finds a kernel value by its position in the row, so a missing index shifts all later ones.
pub(crate) fn validate_rows(rows: &Rows, max_serial: usize) -> Result<(), LibsvmError> {
    for (row, values) in rows.iter().enumerate() {
        let indices = values.entries().map(|(index, _)| index).enumerate();
        let first_missing = indices.take_while(|(position, index)| position == index).count();
        if first_missing <= max_serial {
            let cause = format!(
                "index {first_missing} is missing; a precomputed kernel needs each from 0 to {max_serial}"
            );
            return Err(LibsvmError::Row { row, cause });
        }
    }
    Ok(())
}

/// Returns the Gram matrix of the training rows, and each row's serial number.
pub(crate) fn build_gram_matrix(rows: &Rows) -> Result<(Rows<'static>, Vec<u32>), LibsvmError> {
    let max_index = rows.features() - 1;
    let validate_serial = |(row, values)| {
        read_serial(values).filter(|&serial| serial as usize <= max_index).ok_or_else(|| {
            let cause =
                format!("the first column must be 0:serial, a number from 1 to {max_index}");
            LibsvmError::Row { row, cause }
        })
    };
    let serials: Vec<u32> =
        rows.iter().enumerate().map(validate_serial).collect::<Result<_, _>>()?;
    validate_rows(rows, serials.iter().copied().max().unwrap_or(0) as usize)?;
    // Serial numbers may repeat, so the matrix can be far larger than the file.
    let value_count = rows.len().saturating_mul(rows.len());
    let mut values = Vec::new();
    if value_count > MAX_VALUES || values.try_reserve_exact(value_count).is_err() {
        return Err(LibsvmError::InvalidTraining("the precomputed kernel does not fit in memory"));
    }
    for row in rows.iter() {
        values
            .extend(serials.iter().map(|&serial| row.values().get(serial as usize).unwrap_or(0.0)));
    }
    Ok((Rows::dense(values, rows.len())?, serials))
}
