//! Constant tensors.

use widemargin::Rows;

use super::{Graph, Tensor};
use crate::ExportError;
use crate::proto::{self, DataType};

/// A type of the elements of a constant.
pub(crate) trait Element {
    const DATA_TYPE: DataType;

    fn append_to(self, tensor: &mut proto::Tensor);
}

impl Element for f64 {
    const DATA_TYPE: DataType = DataType::Double;

    fn append_to(self, tensor: &mut proto::Tensor) {
        tensor.raw_data.extend(self.to_le_bytes());
    }
}

impl Element for i64 {
    const DATA_TYPE: DataType = DataType::Int64;

    fn append_to(self, tensor: &mut proto::Tensor) {
        tensor.raw_data.extend(self.to_le_bytes());
    }
}

impl Element for bool {
    const DATA_TYPE: DataType = DataType::Bool;

    fn append_to(self, tensor: &mut proto::Tensor) {
        tensor.raw_data.push(self.into());
    }
}

impl Element for String {
    const DATA_TYPE: DataType = DataType::String;

    fn append_to(self, tensor: &mut proto::Tensor) {
        tensor.string_data.push(self);
    }
}

/// A tensor, or a number that becomes a scalar constant.
pub(crate) trait Operand<'g> {
    fn into_tensor(self, graph: &'g Graph) -> Tensor<'g>;
}

impl<'g> Operand<'g> for Tensor<'g> {
    fn into_tensor(self, _: &'g Graph) -> Self {
        self
    }
}

impl<'g, E: Element> Operand<'g> for E {
    fn into_tensor(self, graph: &'g Graph) -> Tensor<'g> {
        graph.add_scalar(self)
    }
}

impl Graph {
    /// A constant of `shape`, from its `values` in row-major order.
    pub(crate) fn add_constant<E: Element>(
        &self,
        shape: &[usize],
        values: impl IntoIterator<Item = E>,
    ) -> Tensor<'_> {
        let tensor = self.create_intermediate("Constant");
        let mut initializer = proto::Tensor {
            name: tensor.name(),
            shape: shape.iter().map(|&length| length as i64).collect(),
            data_type: E::DATA_TYPE as i32,
            ..proto::Tensor::default()
        };
        values.into_iter().for_each(|value| value.append_to(&mut initializer));
        self.constant_byte_count.update(|count| count + initializer.raw_data.len());
        self.scope.borrow_mut().initializers.push(initializer);
        tensor
    }

    pub(crate) fn add_scalar(&self, value: impl Element) -> Tensor<'_> {
        self.add_constant(&[], [value])
    }

    pub(crate) fn add_vector<E: Element>(&self, values: impl IntoIterator<Item = E>) -> Tensor<'_> {
        let values = Vec::from_iter(values);
        self.add_constant(&[values.len()], values)
    }

    pub(crate) fn add_indices(&self, indices: &[u32]) -> Tensor<'_> {
        self.add_vector(indices.iter().copied().map(i64::from))
    }

    /// A dense matrix. Its size is checked first, since that of sparse `rows` can be far smaller.
    pub(crate) fn add_rows(&self, rows: &Rows) -> Result<Tensor<'_>, ExportError> {
        let feature_count = rows.features();
        self.check_capacity(
            rows.len().saturating_mul(feature_count).saturating_mul(size_of::<f64>()),
        )?;
        let values = rows.iter().flat_map(|row| row.to_vec(feature_count));
        Ok(self.add_constant(&[rows.len(), feature_count], values))
    }
}

/// Constant vectors of different lengths, of which the graph selects one at run time.
#[derive(Clone, Copy)]
pub(crate) struct RaggedArray<'g> {
    values: Tensor<'g>,
    offsets: Tensor<'g>,
}

impl<'g> RaggedArray<'g> {
    pub(crate) fn new<E: Element>(
        graph: &'g Graph,
        vectors: impl IntoIterator<Item = impl IntoIterator<Item = E>>,
    ) -> Self {
        let mut values = Vec::new();
        let mut offsets = vec![0];
        for vector in vectors {
            values.extend(vector);
            offsets.push(values.len() as i64);
        }
        Self { values: graph.add_vector(values), offsets: graph.add_vector(offsets) }
    }

    pub(crate) fn get_vector(self, index: Tensor<'g>) -> Tensor<'g> {
        self.values.slice_segment(self.offsets, index, 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sparse_rows_over_the_limit_are_rejected_before_they_are_expanded() {
        let entries = (0..1000).map(|feature| [(feature, 1.0)].into_iter());
        let rows = Rows::from_entries(entries, 1_000_000_000).unwrap();
        let error = Graph::default().add_rows(&rows).err().unwrap();
        assert_eq!(
            error.to_string(),
            "the ONNX graph needs at least 8000.0 GB, and the limit is 2 GB"
        );
    }
}
