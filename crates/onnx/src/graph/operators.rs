//! ONNX's operators as methods. An operator that is elementwise broadcasts its operands.

use std::ops::{Add, Div, Mul, Rem, Sub};

use super::{Graph, ML_DOMAIN, Operand, Tensor, build_node};
use crate::proto::{Attribute, DataType, Node};

macro_rules! define_arithmetic {
    ($($trait:ident::$method:ident => $operator:literal,)*) => {$(
        impl<'g, Right: Operand<'g>> $trait<Right> for Tensor<'g> {
            type Output = Self;

            fn $method(self, right: Right) -> Self {
                self.apply_binary($operator, right)
            }
        }
    )*};
}

// For integers, `/` truncates, and `%` has the sign of the divisor.
define_arithmetic! {
    Add::add => "Add",
    Sub::sub => "Sub",
    Mul::mul => "Mul",
    Div::div => "Div",
    Rem::rem => "Mod",
}

macro_rules! define_methods {
    (unary: $($method:ident => $operator:literal,)*) => {$(
        pub(crate) fn $method(self) -> Self {
            self.graph.apply($operator, &[self], Vec::new())
        }
    )*};
    (binary: $($method:ident => $operator:literal,)*) => {$(
        pub(crate) fn $method(self, right: impl Operand<'g>) -> Self {
            self.apply_binary($operator, right)
        }
    )*};
    (along_axis: $($method:ident => $operator:literal,)*) => {$(
        pub(crate) fn $method(self, axis: i64) -> Self {
            self.apply_binary($operator, self.graph.add_vector([axis]))
        }
    )*};
}

impl<'g> Tensor<'g> {
    define_methods! { unary:
        abs => "Abs",
        exp => "Exp",
        find_nonzero => "NonZero",
        find_unique => "Unique",
        is_nan => "IsNaN",
        round => "Round",
        shape => "Shape",
        sigmoid => "Sigmoid",
        size => "Size",
        softmax => "Softmax",
        sqrt => "Sqrt",
        tanh => "Tanh",
    }

    define_methods! { binary:
        and => "And",
        equal => "Equal",
        expand => "Expand",
        greater => "Greater",
        less_or_equal => "LessOrEqual",
        matmul => "MatMul",
        max => "Max",
        min => "Min",
        or => "Or",
        pow => "Pow",
        reshape => "Reshape",
    }

    // A reduction keeps its axis, with a length of 1.
    define_methods! { along_axis:
        reduce_max => "ReduceMax",
        reduce_min => "ReduceMin",
        reduce_sum => "ReduceSum",
        squeeze => "Squeeze",
        unsqueeze => "Unsqueeze",
    }

    pub(crate) fn clamp(self, low: impl Operand<'g>, high: impl Operand<'g>) -> Self {
        self.max(low).min(high)
    }

    pub(crate) fn cast(self, data_type: DataType) -> Self {
        self.graph.apply("Cast", &[self], vec![Attribute::from_integer("to", data_type as i64)])
    }

    /// Takes `if_true` where `self` is true, and `if_false` elsewhere.
    pub(crate) fn select(self, if_true: impl Operand<'g>, if_false: impl Operand<'g>) -> Self {
        let inputs = [self, if_true.into_tensor(self.graph), if_false.into_tensor(self.graph)];
        self.graph.apply("Where", &inputs, Vec::new())
    }

    /// The index of the first maximum of each row of a matrix, as a column.
    pub(crate) fn argmax(self) -> Self {
        self.graph.apply_along("ArgMax", &[self], 1)
    }

    pub(crate) fn transpose<const RANK: usize>(self, axes: [i64; RANK]) -> Self {
        self.graph.apply("Transpose", &[self], vec![Attribute::from_integers("perm", axes.into())])
    }

    /// NumPy's `take`.
    pub(crate) fn gather(self, indices: impl Operand<'g>, axis: i64) -> Self {
        self.graph.apply_along("Gather", &[self, indices.into_tensor(self.graph)], axis)
    }

    /// NumPy's `take_along_axis`.
    pub(crate) fn gather_elements(self, indices: Self, axis: i64) -> Self {
        self.graph.apply_along("GatherElements", &[self, indices], axis)
    }

    /// A copy, after NumPy's `put_along_axis`. `indices` is broadcast to the shape of `updates`.
    pub(crate) fn scatter(self, indices: Self, updates: Self, axis: i64) -> Self {
        let inputs = [self, indices.expand(updates.shape()), updates];
        self.graph.apply_along("ScatterElements", &inputs, axis)
    }

    /// The slice from `offsets[index]` to `offsets[index + 1]`.
    pub(crate) fn slice_segment(self, offsets: Self, index: Self, axis: i64) -> Self {
        let index = index.unsqueeze(0);
        let start = offsets.gather(index, 0);
        let end = offsets.gather(index + 1, 0);
        self.graph.apply("Slice", &[self, start, end, self.graph.add_vector([axis])], Vec::new())
    }

    /// The integers from 0 to below `self`, which is a scalar.
    pub(crate) fn range(self) -> Self {
        let inputs = [self.graph.add_scalar(0), self, self.graph.add_scalar(1)];
        self.graph.apply("Range", &inputs, Vec::new())
    }

    /// A matrix of zeros with as many rows as `self`.
    pub(crate) fn create_zeros(self, column_count: impl Operand<'g>) -> Self {
        let lengths = [self.shape().gather(0, 0), column_count.into_tensor(self.graph)];
        let shape = self.graph.concatenate(&lengths.map(|length| length.unsqueeze(0)), 0);
        self.graph.add_scalar(0.0).expand(shape)
    }

    /// Maps each string to its integer in `entries`, or else to −1.
    pub(crate) fn look_up(self, entries: impl IntoIterator<Item = (String, i64)>) -> Self {
        let (keys, values) = entries.into_iter().unzip();
        let attributes = vec![
            Attribute::from_strings("keys_strings", keys),
            Attribute::from_integers("values_int64s", values),
        ];
        let node = build_node("LabelEncoder", &[self], attributes);
        let [output] = self.graph.add_node(Node { domain: ML_DOMAIN.into(), ..node });
        output
    }

    /// Returns `self`, but fails the run if any element of `is_invalid` is true. ONNX has no
    /// assertion, so this indexes out of bounds in a node whose name is the `message`.
    pub(crate) fn fail_if(self, is_invalid: Self, message: &str) -> Self {
        let inputs = [self.graph.add_vector([0.0]), is_invalid.cast(DataType::Int64)];
        let node = build_node("Gather", &inputs, Vec::new());
        let [zeros] = self.graph.add_node(Node { name: message.into(), ..node });
        self + zeros
    }

    fn apply_binary(self, operator: &str, right: impl Operand<'g>) -> Self {
        self.graph.apply(operator, &[self, right.into_tensor(self.graph)], Vec::new())
    }
}

impl Graph {
    pub(crate) fn concatenate(&self, tensors: &[Tensor], axis: i64) -> Tensor<'_> {
        self.apply_along("Concat", tensors, axis)
    }

    fn apply_along(&self, operator: &str, inputs: &[Tensor], axis: i64) -> Tensor<'_> {
        self.apply(operator, inputs, vec![Attribute::from_integer("axis", axis)])
    }
}
