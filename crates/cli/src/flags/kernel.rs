//! The kernel and the SVM's hyperparameters.

use widemargin::{Kernel, ParameterRange, Pipeline};

use super::set_if_some;
use super::values::parse_range;
use crate::failure::UsageError;

#[derive(Clone, Copy, clap::ValueEnum)]
enum KernelKind {
    #[value(alias = "gaussian")]
    Rbf,
    Laplacian,
    Exponential,
    Linear,
    #[value(alias = "poly")]
    Polynomial,
    Sigmoid,
}

#[derive(clap::Args)]
#[command(next_help_heading = "SVM hyperparameters")]
pub(super) struct KernelFlags {
    /// Kernel function [default: chosen by the search; rbf with --effort fast or --gamma]
    #[arg(long, value_enum)]
    kernel: Option<KernelKind>,
    /// Regularization parameter C: a fixed value (8, 2^3) or a search range (0.5..2^10)
    #[arg(short, long, short_alias = 'C', value_name = "X|LOW..HIGH", value_parser = parse_range)]
    c: Option<ParameterRange>,
    /// Kernel coefficient γ: a fixed value or a search range
    #[arg(short, long, value_name = "X|LOW..HIGH", value_parser = parse_range)]
    gamma: Option<ParameterRange>,
    /// ε of the regression loss, in the target's units: a fixed value or a search range
    #[arg(long, value_name = "X|LOW..HIGH", value_parser = parse_range)]
    epsilon: Option<ParameterRange>,
    /// Degree of the polynomial kernel [default: 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    degree: Option<u32>,
    /// Constant term of the polynomial [default: 1] or sigmoid kernel [default: 0]
    #[arg(long, value_name = "X")]
    coef0: Option<f64>,
}

impl KernelFlags {
    pub(super) fn configure(&self, mut pipeline: Pipeline) -> Result<Pipeline, UsageError> {
        use KernelKind::{Polynomial, Sigmoid};
        if self.degree.is_some() && !matches!(self.kernel, Some(Polynomial)) {
            return Err(UsageError("--degree requires --kernel polynomial".into()));
        }
        if self.coef0.is_some() && !matches!(self.kernel, Some(Polynomial | Sigmoid)) {
            return Err(UsageError("--coef0 requires --kernel polynomial or sigmoid".into()));
        }
        set_if_some!(pipeline:
            kernel(self.kernel.map(|kind| self.build_kernel(kind))),
            c(self.c),
            gamma(self.gamma),
            epsilon(self.epsilon),
        );
        Ok(pipeline)
    }

    fn build_kernel(&self, kind: KernelKind) -> Kernel {
        // A placeholder: the pipeline substitutes each candidate's γ.
        let gamma = 1.0;
        match kind {
            KernelKind::Rbf => Kernel::Rbf { gamma },
            KernelKind::Laplacian => Kernel::Laplacian { gamma },
            KernelKind::Exponential => Kernel::Exponential { gamma },
            KernelKind::Linear => Kernel::Linear,
            KernelKind::Polynomial => Kernel::Polynomial {
                gamma,
                coef0: self.coef0.unwrap_or(1.0),
                degree: self.degree.unwrap_or(3),
            },
            KernelKind::Sigmoid => Kernel::Sigmoid { gamma, coef0: self.coef0.unwrap_or(0.0) },
        }
    }
}
