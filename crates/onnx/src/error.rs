//! Why a model cannot be exported.

/// The part of a model that ONNX cannot express.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {
    /// No standard operator normalizes and splits text as the model does.
    #[error("ONNX cannot express the free text of column {column:?}; fit a model without it")]
    FreeText {
        /// The name of the column.
        column: String,
    },
    /// A part without a formula, such as a custom kernel.
    #[error("ONNX cannot express {part}")]
    Unsupported {
        /// A description of the part.
        part: &'static str,
    },
    /// A Protocol Buffers message is limited to 2 GB. Sparse support vectors are exported dense.
    #[error("the ONNX graph needs at least {:.1} GB, and the limit is 2 GB", *byte_count as f64 / 1e9)]
    TooLarge {
        /// A lower bound on the size of the file.
        byte_count: usize,
    },
    /// The support vectors of a partitioned SVM could not be preprocessed.
    #[error(transparent)]
    Model(#[from] widemargin::Error),
}
