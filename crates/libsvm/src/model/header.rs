//! Parsing the lines of a model file that precede `SV`.

use std::collections::HashSet;

use widemargin_data::table::quoted;
use widemargin_svm::{Calibration, Kernel, PlattScaler};

use super::svm_type::SvmType;
use crate::error::LibsvmError;
use crate::text::{Line, Number};

const KEYS: [&str; 13] = [
    "svm_type",
    "kernel_type",
    "degree",
    "gamma",
    "coef0",
    "nr_class",
    "total_sv",
    "rho",
    "label",
    "probA",
    "probB",
    "prob_density_marks",
    "nr_sv",
];

pub(super) struct Header<'a> {
    file_name: &'a str,
    /// Each key, with the remainder of its line.
    entries: Vec<(&'a str, Line<'a>)>,
}

impl<'a> Header<'a> {
    /// Consumes the lines up to and including `SV`.
    pub(super) fn read(
        file_name: &'a str,
        lines: impl Iterator<Item = Line<'a>>,
    ) -> Result<Self, LibsvmError> {
        let mut header = Self { file_name, entries: Vec::new() };
        for (key, value) in lines.map(Line::split_token) {
            if key == "SV" {
                return Ok(header);
            } else if !KEYS.contains(&key) {
                return Err(
                    value.build_error(format!("{} is not a key of a LIBSVM model", quoted(key)))
                );
            } else if header.find_line(key).is_some() {
                return Err(value.build_error(format!("{key} is given twice")));
            }
            header.entries.push((key, value));
        }
        Err(LibsvmError::for_file(file_name, "there is no SV line; the file may be truncated"))
    }

    pub(super) fn find_line(&self, key: &str) -> Option<Line<'a>> {
        self.entries.iter().find(|&&(other, _)| other == key).map(|&(_, line)| line)
    }

    pub(super) fn require_line(&self, key: &str) -> Result<Line<'a>, LibsvmError> {
        let build_error =
            || LibsvmError::for_file(self.file_name, format!("there is no {key} line"));
        self.find_line(key).ok_or_else(build_error)
    }

    fn parse_number<T: Number>(&self, key: &str) -> Result<T, LibsvmError> {
        self.require_line(key)?.parse_number()
    }

    pub(super) fn parse_svm_type(&self) -> Result<SvmType, LibsvmError> {
        let line = self.require_line("svm_type")?;
        let svm_type = SvmType::ALL.into_iter().find(|svm_type| svm_type.to_string() == line.text);
        svm_type
            .ok_or_else(|| line.build_error(format!("{} is not an SVM type", quoted(line.text))))
    }

    pub(super) fn parse_kernel(&self) -> Result<Kernel, LibsvmError> {
        let line = self.require_line("kernel_type")?;
        let gamma = self.parse_number("gamma");
        let coef0 = self.parse_number("coef0");
        let degree = self.parse_number("degree");
        Ok(match line.text {
            "linear" => Kernel::Linear,
            "polynomial" => Kernel::Polynomial { gamma: gamma?, coef0: coef0?, degree: degree? },
            "rbf" => Kernel::Rbf { gamma: gamma? },
            "sigmoid" => Kernel::Sigmoid { gamma: gamma?, coef0: coef0? },
            "precomputed" => Kernel::Precomputed,
            other => return Err(line.build_error(format!("{} is not a kernel", quoted(other)))),
        })
    }

    pub(super) fn parse_class_count(&self, svm_type: SvmType) -> Result<usize, LibsvmError> {
        let line = self.require_line("nr_class")?;
        match (line.parse_number::<u32>()?, svm_type.is_classification()) {
            (count @ 1.., true) | (count @ 2, false) => Ok(count as usize),
            (count, _) => Err(line.build_error(format!("{svm_type} cannot have nr_class {count}"))),
        }
    }

    /// The number of support vectors in each class.
    pub(super) fn parse_class_sizes(
        &self,
        class_count: usize,
        total: usize,
    ) -> Result<Vec<usize>, LibsvmError> {
        let line = self.require_line("nr_sv")?;
        let sizes: Vec<u32> = line.parse_numbers(class_count)?;
        let sizes: Vec<usize> = sizes.into_iter().map(|size| size as usize).collect();
        match sizes.iter().sum::<usize>() {
            sum if sum == total => Ok(sizes),
            sum => {
                Err(line.build_error(format!("nr_sv adds up to {sum}, but total_sv is {total}")))
            }
        }
    }

    pub(super) fn parse_labels(&self, class_count: usize) -> Result<Vec<i32>, LibsvmError> {
        let line = self.require_line("label")?;
        let labels: Vec<i32> = line.parse_numbers(class_count)?;
        let mut seen = HashSet::new();
        match labels.iter().find(|&&label| !seen.insert(label)) {
            Some(label) => Err(line.build_error(format!("the label {label} is given twice"))),
            None => Ok(labels),
        }
    }

    pub(super) fn parse_calibration(
        &self,
        pair_count: usize,
    ) -> Result<Option<Calibration>, LibsvmError> {
        if self.find_line("probA").is_none() && self.find_line("probB").is_none() {
            return Ok(None);
        }
        let slopes: Vec<f64> = self.require_line("probA")?.parse_numbers(pair_count)?;
        let intercepts: Vec<f64> = self.require_line("probB")?.parse_numbers(pair_count)?;
        let build_scaler =
            |(slope, intercept): (f64, f64)| Some(PlattScaler { slope: -slope, intercept });
        Ok(Some(Calibration {
            sigmoids: slopes.into_iter().zip(intercepts).map(build_scaler).collect(),
        }))
    }
}
