//! Writing a model file.

use std::io::{self, Write};
use std::path::Path;

use widemargin_io::AtomicFile;
use widemargin_svm::{Kernel, PlattScaler};

use super::{Estimator, Model};
use crate::error::LibsvmError;
use crate::kernel::get_kernel_type;
use crate::printf::{format_general, push_entry, push_general, write_lines};

/// For a pair in which one class had no rows. Its score is ±1, which this maps to 0 or 1.
const SATURATED_SCALER: PlattScaler = PlattScaler { slope: 40.0, intercept: 0.0 };

impl Model {
    /// Replaces the file at `path` atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), LibsvmError> {
        let mut file = AtomicFile::create(path)?;
        self.write_to(&mut file).map_err(|error| file.error(error))?;
        Ok(file.commit()?)
    }

    /// Writes the contents of a model file.
    pub fn write_to(&self, writer: &mut (dyn Write + Send)) -> io::Result<()> {
        writer.write_all(self.format_header()?.as_bytes())?;
        let vectors = self.machine().support_vectors();
        let coefficients = self.machine().coefficients();
        let sign = self.svm_type.coefficient_sign();
        let is_precomputed = matches!(self.machine().kernel(), Kernel::Precomputed);
        let push_line = |vector: usize, text: &mut Vec<u8>| {
            for coefficient in coefficients[vector..].iter().step_by(vectors.len()) {
                // Adding zero turns −0 into 0.
                push_general(text, sign * coefficient + 0.0, 17);
                text.push(b' ');
            }
            vectors.row(vector).entries().for_each(|(index, value)| {
                if is_precomputed {
                    push_entry(text, 0, index as f64, 17);
                } else {
                    push_entry(text, index, value, self.choose_precision(value));
                }
            });
        };
        write_lines(writer, vectors.len(), vectors.values().len() + coefficients.len(), &push_line)
    }

    #[inline]
    fn choose_precision(&self, value: f64) -> u32 {
        if self.rounds_values || format_general(value, 8).parse() == Ok(value) { 8 } else { 17 }
    }

    fn format_header(&self) -> io::Result<String> {
        let expansion = self.machine();
        let kernel = expansion.kernel();
        // Reading, training and export accept no other kernel.
        let kernel_type = get_kernel_type(kernel).ok_or(io::ErrorKind::Unsupported)?;
        let mut text = format!("svm_type {}\nkernel_type {kernel_type}\n", self.svm_type);
        if let &Kernel::Polynomial { degree, .. } = kernel {
            text += &format_line("degree", [degree.into()]);
        }
        if let Some(gamma) = kernel.gamma() {
            text += &format_line("gamma", [gamma]);
        }
        if let &(Kernel::Polynomial { coef0, .. } | Kernel::Sigmoid { coef0, .. }) = kernel {
            text += &format_line("coef0", [coef0]);
        }
        let is_classification = self.svm_type.is_classification();
        let class_count = if is_classification { self.labels.len() } else { 2 };
        text += &format_line("nr_class", [class_count as f64]);
        text += &format_line("total_sv", [expansion.support_vectors().len() as f64]);
        let biases = if class_count == 1 { &[] } else { expansion.biases() };
        text += &format_line("rho", biases.iter().map(|&bias| self.svm_type.convert_bias(bias)));
        if is_classification {
            text += &format_line("label", self.labels.iter().map(|&label| label.into()));
        }
        text.extend(self.format_probability_lines());
        if is_classification {
            text += &format_line("nr_sv", expansion.class_sizes().iter().map(|&size| size as f64));
        }
        Ok(text + "SV\n")
    }

    fn format_probability_lines(&self) -> Option<String> {
        Some(match &self.estimator {
            Estimator::Classifier(classifier) => {
                let scalers = classifier.calibration()?.sigmoids.iter();
                let scalers = scalers.map(|scaler| scaler.unwrap_or(SATURATED_SCALER));
                format_line("probA", scalers.clone().map(|scaler| -scaler.slope))
                    + &format_line("probB", scalers.map(|scaler| scaler.intercept))
            }
            Estimator::Constant { has_probabilities, .. } => {
                has_probabilities.then(|| format_line("probA", []) + &format_line("probB", []))?
            }
            Estimator::OneClass { marks, .. } => {
                format_line("prob_density_marks", marks.clone()?.0)
            }
            Estimator::Regressor { laplace_scale, .. } => format_line("probA", [(*laplace_scale)?]),
        })
    }
}

fn format_line(key: &str, numbers: impl IntoIterator<Item = f64>) -> String {
    let append_number = |line: String, number| line + " " + &format_general(number, 17);
    numbers.into_iter().fold(key.to_owned(), append_number) + "\n"
}
