//! The builder of a perceptron's hyperparameters.

use serde::{Deserialize, Serialize};
use widemargin_data::{ClassWeights, Observer};

use crate::early_stopping::EarlyStopping;
use crate::error::{Domain, PerceptronError};
use crate::hyperplane::Hyperplane;
use crate::penalty::Penalty;

/// Which of the weights that training passes through become the model.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Variant {
    /// The last weights if training converged. Otherwise the averaged ones, unless the last, or those
    /// of the longest run without a mistake, have a clearly lower training error.
    #[default]
    Auto,
    /// The last weights, whatever their error.
    Last,
    /// The weights with the lowest weighted training error (Gallant's pocket algorithm with ratchet).
    /// They are evaluated after each epoch, and after each longest run of rows without a mistake.
    Pocket,
    /// The mean of the weights after every visited row.
    Averaged,
}

/// The settings of a perceptron. They are validated when training starts.
///
/// ```
/// use widemargin_perceptron::{Perceptron, Variant};
///
/// // Each row is a mistake once, and then the classes are separated.
/// let perceptron = Perceptron::new().variant(Variant::Last).shuffle(false);
/// let model = perceptron.fit(&[[-1.0], [1.0]], &["negative", "positive"])?;
/// assert_eq!(model.lines()[0].weights, [2.0]);
/// # Ok::<(), widemargin_perceptron::PerceptronError>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Perceptron {
    pub(crate) variant: Variant,
    pub(crate) learning_rate: f64,
    pub(crate) bias_rate: f64,
    pub(crate) margin: f64,
    pub(crate) penalty: Penalty,
    pub(crate) max_epochs: usize,
    pub(crate) early_stopping: Option<EarlyStopping>,
    pub(crate) shuffle: bool,
    pub(crate) seed: u64,
    pub(crate) class_weights: ClassWeights,
    pub(crate) initial_hyperplanes: Option<Vec<Hyperplane>>,
    pub(crate) observer: Observer,
}

impl Default for Perceptron {
    fn default() -> Self {
        Self {
            variant: Variant::Auto,
            learning_rate: 1.0,
            bias_rate: 1.0,
            margin: 0.0,
            penalty: Penalty::None,
            max_epochs: 100,
            early_stopping: None,
            shuffle: true,
            seed: 0,
            class_weights: ClassWeights::Equal,
            initial_hyperplanes: None,
            observer: Observer::default(),
        }
    }
}

impl Perceptron {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Which weights become the model. Default: [`Variant::Auto`].
    pub fn variant(self, variant: Variant) -> Self {
        Self { variant, ..self }
    }

    /// The learning rate η. Default: 1.
    pub fn learning_rate(self, learning_rate: f64) -> Self {
        Self { learning_rate, ..self }
    }

    /// The learning rate of the bias, as a multiple of η. Default: 1. At 0 the bias keeps its initial
    /// value, so that a hyperplane that starts at zero passes through the origin.
    pub fn bias_rate(self, bias_rate: f64) -> Self {
        Self { bias_rate, ..self }
    }

    /// Counts a row as a mistake while y·(w·x + b) is at most this. Default: 0.
    pub fn margin(self, margin: f64) -> Self {
        Self { margin, ..self }
    }

    /// A penalty on the weights. Default: none. Penalised weights change at every row, so an epoch
    /// without a mistake does not end training; the epoch limit or early stopping does.
    pub fn penalty(self, penalty: Penalty) -> Self {
        Self { penalty, ..self }
    }

    /// The maximum number of passes over the rows. Default: 100.
    pub fn max_epochs(self, max_epochs: usize) -> Self {
        Self { max_epochs, ..self }
    }

    /// Stops each hyperplane when it no longer improves. Default: off.
    pub fn early_stopping(self, rule: impl Into<Option<EarlyStopping>>) -> Self {
        Self { early_stopping: rule.into(), ..self }
    }

    /// Whether each epoch visits the rows in a new random order, or in input order. Default: `true`.
    pub fn shuffle(self, shuffle: bool) -> Self {
        Self { shuffle, ..self }
    }

    /// The seed of the row order and of the validation split. Default: 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Multiplies the updates that each class's rows cause. Default: equal.
    pub fn class_weights(self, class_weights: ClassWeights) -> Self {
        Self { class_weights, ..self }
    }

    /// The initial weights and bias, for two classes. Default: zero.
    pub fn initial(self, weights: impl Into<Vec<f64>>, bias: f64) -> Self {
        self.initial_lines(vec![Hyperplane { weights: weights.into(), bias }])
    }

    /// The initial hyperplanes: one for two classes, and otherwise one for each class.
    pub fn initial_lines(self, hyperplanes: Vec<Hyperplane>) -> Self {
        Self { initial_hyperplanes: Some(hyperplanes), ..self }
    }

    /// Receives progress, and may cancel training, which then returns the current model.
    pub fn observer(self, observer: Observer) -> Self {
        Self { observer, ..self }
    }

    /// Validates the settings that do not depend on the data.
    pub fn check(&self) -> Result<(), PerceptronError> {
        Domain::Positive.validate("the learning rate", self.learning_rate)?;
        Domain::NonNegative.validate("the bias rate", self.bias_rate)?;
        Domain::NonNegative.validate("the margin", self.margin)?;
        self.penalty.validate()?;
        Domain::Positive.validate("the epoch limit", self.max_epochs as f64)?;
        self.early_stopping.map_or(Ok(()), EarlyStopping::validate)
    }
}
