//! What a model keeps of its training table.

use super::column::{Column, ColumnFormat, ColumnType};
use super::encoding::{Encoding, Feature, NumericEncoding};
use super::levels::Levels;
use super::note::Note;
use super::roles::Task;
use super::sparse::FeatureIndices;

/// What a training column is used for.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Usage {
    Input(Encoding),
    ClassTarget(Levels),
    ContinuousTarget,
    Weight,
    Unused,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct SchemaColumn {
    pub name: String,
    pub usage: Usage,
    pub format: ColumnFormat,
}

impl SchemaColumn {
    /// Categories and classes are matched as text, whatever the training file's cells were.
    pub(super) fn new(name: String, usage: Usage, format: ColumnFormat) -> Self {
        let format = match usage {
            Usage::Input(Encoding::Numeric(_)) | Usage::ContinuousTarget | Usage::Weight => format,
            Usage::Input(_) | Usage::ClassTarget(_) => {
                ColumnFormat { column_type: ColumnType::Text, ..ColumnFormat::default() }
            }
            Usage::Unused => ColumnFormat::default(),
        };
        Self { name, usage, format }
    }

    pub(super) fn is_input(&self) -> bool {
        matches!(self.usage, Usage::Input(_))
    }

    pub(super) fn is_target(&self) -> bool {
        matches!(self.usage, Usage::ClassTarget(_) | Usage::ContinuousTarget)
    }
}

/// A column that becomes features.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct InputColumn<'a> {
    /// Its name in the training table.
    pub name: &'a str,
    /// Its type, and how its text is parsed.
    pub format: &'a ColumnFormat,
    /// How its values become features.
    pub encoding: &'a Encoding,
}

/// The columns of a training table, and the fitted encoding of each.
///
/// Later tables are matched to it by column name or, where either has no header, by position.
/// Deserialisation accepts every released version of the model file, and validates it.
#[derive(Debug, Clone, PartialEq)]
pub struct Schema {
    pub(super) has_header: bool,
    pub(super) columns: Vec<SchemaColumn>,
    /// For a table in LIBSVM format.
    pub(super) feature_indices: Option<FeatureIndices>,
    pub(super) missing_markers: Vec<String>,
    /// Whether an unreadable cell is an error instead of a missing value.
    pub(super) is_strict: bool,
    /// Whether a table of columns is encoded as sparse rows.
    pub(super) has_sparse_output: bool,
    /// These describe the fitting, and are not saved.
    pub(super) notes: Vec<Note>,
}

impl Schema {
    /// The schema of a model that was fitted to a matrix: `feature_count` numeric columns without
    /// missing values, matched by position, and then a target with these classes or a numeric one.
    pub fn from_feature_count(feature_count: usize, classes: Option<&[String]>) -> Self {
        let input = Usage::Input(Encoding::Numeric(NumericEncoding::default()));
        let target = match classes {
            Some(labels) => Usage::ClassTarget(Levels::from_labels(labels)),
            None => Usage::ContinuousTarget,
        };
        let usages = std::iter::repeat_n(input, feature_count).chain([target]);
        let to_column = |(index, usage)| {
            SchemaColumn::new(Column::default_name(index), usage, ColumnFormat::default())
        };
        Self {
            has_header: false,
            columns: usages.enumerate().map(to_column).collect(),
            feature_indices: None,
            missing_markers: Vec::new(),
            is_strict: true,
            has_sparse_output: false,
            notes: Vec::new(),
        }
    }

    /// Whether the schema was fitted with a target.
    pub fn has_target(&self) -> bool {
        self.columns.iter().any(SchemaColumn::is_target)
    }

    /// The name of the target's column; empty if there is none.
    pub fn target(&self) -> &str {
        self.columns.iter().find(|column| column.is_target()).map_or("", |column| &column.name)
    }

    /// Regression if the target is numeric, and otherwise classification.
    pub fn task(&self) -> Task {
        let is_continuous =
            self.columns.iter().any(|column| column.usage == Usage::ContinuousTarget);
        if is_continuous { Task::Regression } else { Task::Classification }
    }

    /// Whether the training table was in LIBSVM format.
    pub fn is_sparse(&self) -> bool {
        self.feature_indices.is_some()
    }

    /// The names of all the training table's columns, if its header gave them.
    pub fn header(&self) -> Option<Vec<&str>> {
        self.has_header.then(|| self.columns.iter().map(|column| column.name.as_str()).collect())
    }

    /// The training file's markers of a missing value, beyond the standard ones.
    pub fn missing_markers(&self) -> &[String] {
        &self.missing_markers
    }

    /// The columns that become features, in the order of their features; none for LIBSVM format.
    pub fn input_columns(&self) -> impl Iterator<Item = InputColumn<'_>> {
        self.columns.iter().filter_map(|SchemaColumn { name, usage, format }| match usage {
            Usage::Input(encoding) => Some(InputColumn { name, format, encoding }),
            _ => None,
        })
    }

    /// The names of the [`input_columns`](Self::input_columns).
    pub fn inputs(&self) -> impl Iterator<Item = &str> {
        self.input_columns().map(|column| column.name)
    }

    /// The encoding of the training table's column at `index`, if it is an input.
    pub fn encoding(&self, index: usize) -> Option<&Encoding> {
        match &self.columns.get(index)?.usage {
            Usage::Input(encoding) => Some(encoding),
            _ => None,
        }
    }

    /// The number of features in encoded rows.
    pub fn feature_count(&self) -> usize {
        match &self.feature_indices {
            Some(indices) => indices.len(),
            None => self.input_columns().map(|column| column.encoding.feature_count()).sum(),
        }
    }

    /// The origin of each feature, in the order of encoded rows.
    pub fn features(&self) -> Vec<Feature<'_>> {
        let indices = self.feature_indices.iter().flat_map(FeatureIndices::iter);
        let mut features: Vec<_> = indices.map(Feature::Index).collect();
        for column in self.input_columns() {
            column.encoding.list_features(column.name, &mut features);
        }
        features
    }

    /// The columns that fitting left out, and the spellings that it merged. They are not saved.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }
}
