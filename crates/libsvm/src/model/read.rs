//! Reading a model file.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use rayon::prelude::*;
use widemargin_data::Rows;
use widemargin_io::libsvm::Reader;
use widemargin_svm::{Kernel, KernelExpansion};

use super::Model;
use super::density::DensityMarks;
use super::header::Header;
use crate::error::LibsvmError;
use crate::precomputed::{build_support_vectors, read_serial};
use crate::text::{Line, decode_text, read_file, split_lines};

/// The coefficients in a parallel task, which outweigh the cost of waking a thread.
const COEFFICIENTS_PER_TASK: usize = 4096;

impl Model {
    /// Whether `path` is a file that begins like a LIBSVM model. A pipe is not read.
    pub fn is_model_file(path: impl AsRef<Path>) -> bool {
        let path = path.as_ref();
        let mut prefix = Vec::new();
        path.is_file()
            && File::open(path).and_then(|file| file.take(256).read_to_end(&mut prefix)).is_ok()
            && decode_text(&prefix).split_ascii_whitespace().next() == Some("svm_type")
    }

    /// Reads a model file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LibsvmError> {
        let (file_name, bytes) = read_file(path.as_ref())?;
        Self::parse(&file_name, &bytes)
    }

    /// Parses the contents of a model file. Error messages call it `file_name`.
    pub fn parse(file_name: &str, bytes: &[u8]) -> Result<Self, LibsvmError> {
        let text = decode_text(bytes);
        let mut lines = split_lines(file_name, &text);
        let header = Header::read(file_name, &mut lines)?;
        let svm_type = header.parse_svm_type()?;
        let kernel = header.parse_kernel()?;
        let class_count = header.parse_class_count(svm_type)?;
        let lines: Vec<Line> = lines.collect();
        check_complete(&header, &lines, &text)?;

        let pair_count = class_count * (class_count - 1) / 2;
        let rho: Vec<f64> = header.require_line("rho")?.parse_numbers(pair_count)?;
        let mut biases: Vec<f64> = rho.into_iter().map(|rho| svm_type.convert_bias(rho)).collect();
        biases.resize(pair_count.max(1), 0.0);
        let class_sizes = if svm_type.is_classification() {
            header.parse_class_sizes(class_count, lines.len())?
        } else {
            vec![lines.len()]
        };
        let (mut coefficients, mut vectors) =
            parse_support_vectors(file_name, &lines, class_count.max(2) - 1)?;
        coefficients.iter_mut().for_each(|coefficient| *coefficient *= svm_type.coefficient_sign());
        if matches!(kernel, Kernel::Precomputed) {
            vectors = convert_serials(&vectors, &lines)?;
        }
        let expansion = KernelExpansion::new(kernel, vectors, class_sizes, coefficients, biases)
            .map_err(|error| LibsvmError::for_file(file_name, error.to_string()))?;

        Ok(if svm_type.is_classification() {
            let labels = header.parse_labels(class_count)?;
            Self::new_classifier(
                svm_type,
                labels,
                expansion,
                header.parse_calibration(pair_count)?,
            )?
        } else if svm_type.is_regression() {
            let laplace_scale = header.find_line("probA").map(|line| line.parse_number());
            Self::new_regressor(svm_type, expansion, laplace_scale.transpose()?)
        } else {
            let line = header.find_line("prob_density_marks");
            let marks = line.map(|line| line.parse_numbers(DensityMarks::COUNT).map(DensityMarks));
            Self::new_one_class(expansion, marks.transpose()?)
        })
    }
}

/// Detects truncation, from the number of support vector `lines` and the end of the file's `text`.
fn check_complete(header: &Header, lines: &[Line], text: &str) -> Result<(), LibsvmError> {
    let total_line = header.require_line("total_sv")?;
    let total = total_line.parse_number::<u32>()? as usize;
    if lines.len() != total {
        let hint = if lines.len() < total { "; it may be truncated" } else { "" };
        let cause = format!("total_sv is {total}, but the file has {}{hint}", lines.len());
        return Err(total_line.build_error(cause));
    }
    match lines.last() {
        Some(last) if !text.trim_end_matches([' ', '\t']).ends_with(['\n', '\r']) => {
            Err(last
                .build_error("the file may be truncated; if it is complete, add a final newline"))
        }
        _ => Ok(()),
    }
}

/// Returns the coefficients in column-major order, and the support vectors. Each line starts with
/// `column_count` coefficients.
fn parse_support_vectors(
    file_name: &str,
    lines: &[Line],
    column_count: usize,
) -> Result<(Vec<f64>, Rows<'static>), LibsvmError> {
    let chunks = lines.par_chunks(COEFFICIENTS_PER_TASK.div_ceil(column_count));
    let results: Vec<_> = chunks.map(|lines| split_coefficients(lines, column_count)).collect();
    // The remainders go to the parser of data files. Blank lines preserve their line numbers.
    let mut data = Vec::with_capacity(lines.iter().map(|line| line.text.len() + 3).sum());
    let mut line_number = 1;
    let mut row_major = Vec::new();
    for result in results {
        let (coefficients, remainders) = result?;
        row_major.extend(coefficients);
        for remainder in remainders {
            data.resize(data.len() + (remainder.number - line_number) as usize, b'\n');
            data.extend_from_slice(b"0 ");
            data.extend_from_slice(remainder.text.as_bytes());
            line_number = remainder.number;
        }
    }
    let iterate_column = |column| row_major.iter().copied().skip(column).step_by(column_count);
    let coefficients = (0..column_count).flat_map(iterate_column).collect();
    Ok((coefficients, Reader::new(file_name, Cursor::new(data))?.read()?.rows))
}

/// Returns the first `count` numbers of each line, and the remainder of each line.
fn split_coefficients<'a>(
    lines: &[Line<'a>],
    count: usize,
) -> Result<(Vec<f64>, Vec<Line<'a>>), LibsvmError> {
    let mut coefficients = Vec::new();
    let mut remainders = lines.to_vec();
    for line in &mut remainders {
        for parsed_count in 0..count {
            let (token, remainder) = line.split_token();
            coefficients.push(line.parse_token(token).map_err(|error| {
                let is_missing = token.is_empty() || token.contains(':');
                let cause = format!("expected {count} coefficients, found {parsed_count}");
                if is_missing { line.build_error(cause) } else { error }
            })?);
            *line = remainder;
        }
    }
    Ok((coefficients, remainders))
}

/// Converts the `0:serial` rows of a precomputed kernel to one-hot support vectors.
fn convert_serials(vectors: &Rows, lines: &[Line]) -> Result<Rows<'static>, LibsvmError> {
    let serials = vectors.iter().zip(lines).map(|(vector, line)| {
        read_serial(vector).ok_or_else(|| line.build_error("expected 0:serial, starting at 1"))
    });
    Ok(build_support_vectors(serials.collect::<Result<_, _>>()?)?)
}
