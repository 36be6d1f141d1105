//! Class labels and their order.

use std::cmp::Ordering;
use std::fmt::Display;

use serde::{Deserialize, Serialize};

use crate::DataError;

/// A class label: an integer, a float, a `bool`, a `char` or text.
pub trait Label: Clone + Display + Send + Sync {
    /// The order of classes. Labels that compare equal are one class.
    fn order(&self, other: &Self) -> Ordering;

    /// Whether this can name a class; NaN and the infinities cannot.
    fn is_valid(&self) -> bool {
        true
    }
}

macro_rules! ordered_labels {
    ($($type:ty),*) => {$(
        impl Label for $type {
            fn order(&self, other: &Self) -> Ordering {
                self.cmp(other)
            }
        }
    )*};
}
ordered_labels!(bool, char, u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);

macro_rules! float_labels {
    ($($type:ty),*) => {$(
        impl Label for $type {
            fn order(&self, other: &Self) -> Ordering {
                // Adding zero turns -0 into 0.
                (self + 0.0).total_cmp(&(other + 0.0))
            }

            fn is_valid(&self) -> bool {
                self.is_finite()
            }
        }
    )*};
}
float_labels!(f32, f64);

/// Text that spells a number counts as that number: `1` and `1.0` are one class, and `9` comes
/// before `10`. Other text follows, in the order of its bytes.
impl Label for &str {
    fn order(&self, other: &Self) -> Ordering {
        if self == other {
            return Ordering::Equal;
        }
        let number = |text: &str| text.parse::<f64>().ok().filter(|number| number.is_finite());
        // Long codes differ in digits that an f64 drops.
        let to_integer = |text: &str, number: f64| text.parse().unwrap_or(number as i128);
        match (number(self), number(other)) {
            (Some(a), Some(b)) => {
                a.order(&b).then_with(|| to_integer(self, a).cmp(&to_integer(other, b)))
            }
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
            (None, None) => self.cmp(other),
        }
    }
}

impl Label for String {
    fn order(&self, other: &Self) -> Ordering {
        self.as_str().order(&other.as_str())
    }
}

/// The distinct labels of a data set, sorted. A class's index is its position in this list.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Classes<L> {
    labels: Vec<L>,
}

impl<L: Label> Classes<L> {
    /// Finds the classes, and the class index of each row.
    pub fn encode(labels: &[L]) -> Result<(Self, Vec<u32>), DataError> {
        if let Some(row) = labels.iter().position(|label| !label.is_valid()) {
            return Err(DataError::BadTarget { row, value: labels[row].to_string() });
        }
        Ok(Self::encode_by(labels, L::order))
    }

    fn encode_by(labels: &[L], compare: impl Fn(&L, &L) -> Ordering) -> (Self, Vec<u32>) {
        // The sort is stable, so a class keeps the spelling of its first row.
        let mut rows: Vec<usize> = (0..labels.len()).collect();
        rows.sort_by(|&a, &b| compare(&labels[a], &labels[b]));
        let mut distinct_labels = Vec::new();
        let mut indices = vec![0; labels.len()];
        for class in rows.chunk_by(|&a, &b| compare(&labels[a], &labels[b]).is_eq()) {
            class.iter().for_each(|&row| indices[row] = distinct_labels.len() as u32);
            distinct_labels.push(labels[class[0]].clone());
        }
        (Self { labels: distinct_labels }, indices)
    }

    /// The labels, sorted.
    pub fn labels(&self) -> &[L] {
        &self.labels
    }

    /// The number of classes.
    pub fn len(&self) -> usize {
        self.labels.len()
    }

    /// Whether there are no classes.
    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    /// The index of a label's class. Of several spellings of one number, an exact match wins.
    pub fn index_of(&self, label: &L) -> Option<u32> {
        let start = self.labels.partition_point(|known| known.order(label).is_lt());
        let count = self.labels[start..].partition_point(|known| known.order(label).is_eq());
        let is_exact = |index: &usize| self.labels[*index].to_string() == label.to_string();
        let exact_index = if count > 1 { (start..start + count).find(is_exact) } else { None };
        (count > 0).then_some(exact_index.unwrap_or(start) as u32)
    }

    /// Checks that every index names a class.
    pub fn check_indices(&self, indices: &[u32]) -> Result<(), DataError> {
        let class_count = self.len();
        let invalid = indices.iter().find(|&&index| index as usize >= class_count);
        invalid.map_or(Ok(()), |&index| Err(DataError::ClassIndex { index, class_count }))
    }

    /// The label of each class index.
    ///
    /// # Panics
    /// Like slice indexing, if an index is out of bounds.
    pub fn decode(&self, indices: &[u32]) -> Vec<L> {
        indices.iter().map(|&index| self.labels[index as usize].clone()).collect()
    }

    /// The total weight of each class; without weights, its number of rows.
    pub fn totals(&self, indices: &[u32], weights: Option<&[f64]>) -> Vec<f64> {
        let mut totals = vec![0.0; self.len()];
        for (row, &class) in indices.iter().enumerate() {
            let weight = weights.map_or(Some(&1.0), |weights| weights.get(row));
            if let Some((total, weight)) = totals.get_mut(class as usize).zip(weight) {
                *total += weight;
            }
        }
        totals
    }

    /// Checks that at least two classes have rows of some weight, as a classifier needs.
    pub fn require_two_classes(
        &self,
        indices: &[u32],
        weights: Option<&[f64]>,
    ) -> Result<(), DataError> {
        let totals = self.totals(indices, weights);
        let mut present = self.labels.iter().zip(totals).filter(|&(_, total)| total > 0.0);
        match (present.next(), present.next()) {
            (None, _) if indices.is_empty() => Err(DataError::NoRows),
            (None, _) => Err(DataError::AllWeightsZero),
            (Some((class, _)), None) => Err(DataError::OneClass { class: class.to_string() }),
            _ => Ok(()),
        }
    }
}

impl Classes<String> {
    /// As [`encode`](Self::encode), but each spelling is a class of its own: `1.1` is not `1.10`.
    pub fn encode_verbatim(labels: &[String]) -> (Self, Vec<u32>) {
        Self::encode_by(labels, |a, b| a.order(b).then_with(|| a.cmp(b)))
    }
}
