//! How one input column becomes features.

use std::fmt;

use super::calendar::CalendarFeature;
use super::levels::Levels;
use super::vocabulary::Vocabulary;

/// The fitted transformation of one input column into consecutive features.
#[derive(Debug, Clone, PartialEq)]
pub enum Encoding {
    /// A number or a date.
    Numeric(NumericEncoding),
    /// One-hot categories.
    Category(CategoryEncoding),
    /// TF-IDF of free text.
    Text(Vocabulary),
}

/// The features are the value, then the missing indicator if there is one, and then the sine and
/// cosine of each calendar feature.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct NumericEncoding {
    /// What replaces a missing value: the training median. Without it, a missing value is an error.
    pub imputation_value: Option<f64>,
    /// Whether a feature is 1 where the value is missing, and 0 elsewhere.
    pub has_missing_indicator: bool,
    /// The `[min, max]` that the value is clamped to: the training range of a date or a time column,
    /// which later rows always exceed.
    pub range: Option<[f64; 2]>,
    /// Computed from the date before clamping, and 0 where it is missing.
    pub calendar: Vec<CalendarFeature>,
}

/// One feature for each level, which is 1 for that level and 0 for any other. An unseen category is
/// 0 in all of them.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct CategoryEncoding {
    /// The levels of the training rows.
    pub levels: Levels,
    /// The encoding of a missing value.
    pub missing: MissingCategory,
}

/// The encoding of a missing category.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MissingCategory {
    /// A level of its own, whose feature follows the others.
    Level,
    /// An unseen category, since no training row had a missing value.
    Unseen,
    /// The level with this index, as models of format 1 impute their mode.
    Imputed(usize),
}

impl Encoding {
    /// The number of features.
    pub fn feature_count(&self) -> usize {
        match self {
            Self::Numeric(numeric) => {
                1 + usize::from(numeric.has_missing_indicator) + 2 * numeric.calendar.len()
            }
            Self::Category(CategoryEncoding { levels, missing }) => {
                levels.as_slice().len() + usize::from(*missing == MissingCategory::Level)
            }
            Self::Text(vocabulary) => vocabulary.terms().len(),
        }
    }

    pub(super) fn list_features<'a>(&'a self, column: &'a str, features: &mut Vec<Feature<'a>>) {
        match self {
            Self::Numeric(numeric) => {
                features.push(Feature::Column(column));
                features.extend(numeric.has_missing_indicator.then_some(Feature::Missing(column)));
                for &cycle in &numeric.calendar {
                    features.extend(
                        ["sin", "cos"].map(|function| Feature::Calendar(column, cycle, function)),
                    );
                }
            }
            Self::Category(CategoryEncoding { levels, missing }) => {
                let labels = levels.as_slice().iter().map(|level| level.label.as_str());
                features.extend(labels.map(|label| Feature::Category(column, label)));
                features.extend(
                    (*missing == MissingCategory::Level).then_some(Feature::Missing(column)),
                );
            }
            Self::Text(vocabulary) => {
                features.extend(vocabulary.terms().iter().map(|term| Feature::Term(column, term)));
            }
        }
    }
}

/// The origin of an encoded feature.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Feature<'a> {
    /// The value of a column of numbers or dates: `age`.
    Column(&'a str),
    /// A column, and the category for which this feature is 1: `city=Oslo`.
    Category(&'a str, &'a str),
    /// The missing indicator of a column: `age is missing`.
    Missing(&'a str),
    /// A column of dates, a cycle, and `sin` or `cos`: `sin(weekday of joined)`.
    Calendar(&'a str, CalendarFeature, &'static str),
    /// A column of free text, and a term: `review has "late"`.
    Term(&'a str, &'a str),
    /// An index in a LIBSVM file: `feature 7`.
    Index(u32),
}

impl<'a> Feature<'a> {
    /// The name of the feature's column; a LIBSVM file has none.
    pub fn column(self) -> Option<&'a str> {
        match self {
            Self::Column(column)
            | Self::Category(column, _)
            | Self::Missing(column)
            | Self::Calendar(column, ..)
            | Self::Term(column, _) => Some(column),
            Self::Index(_) => None,
        }
    }
}

impl fmt::Display for Feature<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Column(column) => formatter.write_str(column),
            Self::Category(column, category) => write!(formatter, "{column}={category}"),
            Self::Missing(column) => write!(formatter, "{column} is missing"),
            Self::Calendar(column, cycle, function) => {
                write!(formatter, "{function}({} of {column})", cycle.name())
            }
            Self::Term(column, term) => write!(formatter, "{column} has \"{term}\""),
            Self::Index(index) => write!(formatter, "feature {index}"),
        }
    }
}
