use widemargin_data::DataError;

/// Why a perceptron could not be fitted, loaded or applied.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum PerceptronError {
    #[error(transparent)]
    Data(#[from] DataError),
    #[error("{name} is {value}, but must be {expected}")]
    Setting { name: &'static str, value: f64, expected: &'static str },
    #[error("there are {found} hyperplanes, but {class_count} classes need {expected}")]
    HyperplaneCount { found: usize, expected: usize, class_count: usize },
    #[error("hyperplane {index} has {found} weights, but there are {feature_count} features")]
    WeightCount { index: usize, found: usize, feature_count: usize },
    #[error("hyperplane {index} has a weight or bias that is not finite")]
    NonFiniteHyperplane { index: usize },
    #[error("a model needs at least two classes, distinct and sorted")]
    InvalidClasses,
    #[error(
        "{feature_count} features × {hyperplane_count} hyperplanes exceeds the limit of {limit} weights"
    )]
    TooManyWeights { feature_count: usize, hyperplane_count: usize, limit: usize },
    #[error("there are {row_count} rows, more than the limit of {limit}")]
    TooManyRows { row_count: usize, limit: usize },
    #[error("a score or weight overflowed; scale the features, or lower the learning rate")]
    Overflow,
    #[error("a validation fraction of {fraction} holds out none of the {row_count} rows")]
    EmptyValidationSet { fraction: f64, row_count: usize },
    #[error("row {row}: the class \"{class}\" is not one that the stream was opened with")]
    UnknownClass { row: usize, class: String },
    #[error("a stream never has all the rows, so it cannot use {setting}")]
    UnsupportedInStream { setting: &'static str },
}

/// The valid values of a numeric setting.
#[derive(Clone, Copy)]
pub(crate) enum Domain {
    Positive,
    NonNegative,
    ClosedUnitInterval,
    OpenUnitInterval,
}

impl Domain {
    pub(crate) fn validate(self, name: &'static str, value: f64) -> Result<(), PerceptronError> {
        let (is_valid, expected) = match self {
            Self::Positive => (value > 0.0, "finite and above 0"),
            Self::NonNegative => (value >= 0.0, "finite and at least 0"),
            Self::ClosedUnitInterval => ((0.0..=1.0).contains(&value), "from 0 to 1"),
            Self::OpenUnitInterval => (value > 0.0 && value < 1.0, "above 0 and below 1"),
        };
        if is_valid && value.is_finite() {
            Ok(())
        } else {
            Err(PerceptronError::Setting { name, value, expected })
        }
    }
}
