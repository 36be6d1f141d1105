//! TF-IDF features of free text.

use std::cmp::Reverse;
use std::collections::HashMap;

use unicode_segmentation::UnicodeSegmentation;

use super::normalize::fold_case;

/// A term must occur in this many training documents: in one, it cannot generalise.
const MIN_DOCUMENT_FREQUENCY: usize = 2;
/// Only the most frequent terms are kept, which bounds the size of the model.
const MAX_TERMS: usize = 100_000;

/// The terms of a free-text column, one feature each, and their inverse document frequencies.
///
/// A text is normalised (NFKC, lower case) and split at Unicode word boundaries (UAX #29). A term
/// that occurs tf times has the value (1 + ln tf) · idf, and the column's values are then scaled to
/// an L2 norm of 1.
#[derive(Debug, Clone, PartialEq)]
pub struct Vocabulary {
    terms: Vec<String>,
    idf: Vec<f64>,
    index_by_term: HashMap<String, usize>,
}

impl Vocabulary {
    pub(super) fn new(terms: Vec<String>, idf: Vec<f64>) -> Self {
        let index_by_term = terms.iter().cloned().zip(0..).collect();
        Self { terms, idf, index_by_term }
    }

    /// Learns from `(text, row count)` pairs, with idf = 1 + ln((1 + n) / (1 + df)).
    pub(super) fn fit(documents: impl Iterator<Item = (impl AsRef<str>, usize)>) -> Self {
        let mut frequencies: HashMap<String, usize> = HashMap::new();
        let mut document_count = 0;
        for (text, row_count) in documents {
            document_count += row_count;
            let text = fold_case(text.as_ref());
            let mut words: Vec<&str> = text.unicode_words().collect();
            words.sort_unstable();
            words.dedup();
            for word in words {
                match frequencies.get_mut(word) {
                    Some(frequency) => *frequency += row_count,
                    None => _ = frequencies.insert(word.into(), row_count),
                }
            }
        }
        frequencies.retain(|_, frequency| *frequency >= MIN_DOCUMENT_FREQUENCY);
        let mut ranked: Vec<_> =
            frequencies.into_iter().map(|(term, frequency)| (Reverse(frequency), term)).collect();
        ranked.sort_unstable();
        ranked.truncate(MAX_TERMS);
        let compute_idf =
            |frequency: usize| 1.0 + ((1 + document_count) as f64 / (1 + frequency) as f64).ln();
        let (terms, idf) = ranked
            .into_iter()
            .map(|(Reverse(frequency), term)| (term, compute_idf(frequency)))
            .unzip();
        Self::new(terms, idf)
    }

    /// The terms, in the order of their features.
    pub fn terms(&self) -> &[String] {
        &self.terms
    }

    /// The inverse document frequency of each term.
    pub fn idf(&self) -> &[f64] {
        &self.idf
    }

    /// The `(term index, value)` pairs of a text, by ascending index.
    pub(super) fn encode(&self, text: &str) -> Vec<(usize, f64)> {
        let text = fold_case(text);
        let known_words = text.unicode_words().filter_map(|word| self.index_by_term.get(word));
        let mut indices: Vec<usize> = known_words.copied().collect();
        indices.sort_unstable();
        let weigh = |run: &[usize]| (run[0], (1.0 + (run.len() as f64).ln()) * self.idf[run[0]]);
        let mut entries: Vec<(usize, f64)> = indices.chunk_by(usize::eq).map(weigh).collect();
        let norm = entries.iter().map(|(_, value)| value * value).sum::<f64>().sqrt();
        entries.iter_mut().for_each(|(_, value)| *value /= norm);
        entries
    }
}

/// The number of words of letters in `text`, if it is written as prose: with spaces, or in a script
/// that has none. A URL or a code has no words.
pub(super) fn count_prose_words(text: &str) -> usize {
    if text.is_ascii() && !text.contains(' ') {
        return 0;
    }
    text.unicode_words().filter(|word| !word.contains(char::is_numeric)).count()
}
