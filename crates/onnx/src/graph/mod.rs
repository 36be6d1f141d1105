//! A graph builder. Each operation on a [`Tensor`] appends a node, so the rest of the crate reads as
//! array code, with NumPy's broadcasting.

mod constants;
mod control_flow;
mod operators;

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use prost::Message;

use crate::ExportError;
use crate::proto::{self, Attribute, DataType, ValueInfo, ValueType};
use constants::Operand;
pub(crate) use constants::RaggedArray;

const IR_VERSION: i64 = 8;
const ML_DOMAIN: &str = "ai.onnx.ml";
const OPERATOR_SETS: [(&str, i64); 2] = [("", 18), (ML_DOMAIN, 3)];
/// Protocol Buffers parsers reject a message of 2³¹ bytes.
const MAX_BYTE_COUNT: usize = 2_000_000_000;

/// A graph under construction.
#[derive(Default)]
pub(crate) struct Graph {
    /// The subgraph that receives new nodes; outside a loop's body, the main graph.
    scope: RefCell<proto::Graph>,
    /// The name of each tensor, by its index.
    names: RefCell<Vec<String>>,
    used_names: RefCell<HashSet<String>>,
    constant_byte_count: Cell<usize>,
}

/// An input, a constant or the output of a node.
#[derive(Clone, Copy)]
pub(crate) struct Tensor<'g> {
    pub(crate) graph: &'g Graph,
    index: usize,
}

impl Graph {
    /// An empty graph, in which only outputs can have the `output_names`.
    pub(crate) fn new(output_names: impl IntoIterator<Item = &'static str>) -> Self {
        let reserved_names = output_names.into_iter().chain([""]).map(String::from);
        Self { used_names: RefCell::new(reserved_names.collect()), ..Self::default() }
    }

    /// Adds an input with any number of rows, each of `row_shape`.
    pub(crate) fn add_input(
        &self,
        name: &str,
        data_type: DataType,
        row_shape: &[usize],
    ) -> Tensor<'_> {
        self.declare_input(
            self.create_tensor(name.into()),
            Some(ValueType::batch(data_type, row_shape)),
        )
    }

    /// Makes `tensor` an output with any number of rows, each of `row_shape`.
    pub(crate) fn add_output(
        &self,
        name: &str,
        tensor: Tensor,
        data_type: DataType,
        row_shape: &[usize],
    ) {
        self.declare_output(name.into(), tensor, Some(ValueType::batch(data_type, row_shape)));
    }

    /// Returns an error if `byte_count` more bytes would exceed the limit on the file's size.
    pub(crate) fn check_capacity(&self, byte_count: usize) -> Result<(), ExportError> {
        check_size(self.constant_byte_count.get().saturating_add(byte_count))
    }

    /// Returns the contents of the file.
    pub(crate) fn encode(self, metadata: Vec<(&str, String)>) -> Result<Vec<u8>, ExportError> {
        let to_operator_set =
            |(domain, version): (&str, i64)| proto::OperatorSet { domain: domain.into(), version };
        let to_entry =
            |(key, value): (&str, String)| proto::MetadataEntry { key: key.into(), value };
        let model = proto::Model {
            ir_version: IR_VERSION,
            producer_name: "widemargin".into(),
            producer_version: env!("CARGO_PKG_VERSION").into(),
            graph: proto::Graph { name: "pipeline".into(), ..self.scope.into_inner() },
            operator_sets: OPERATOR_SETS.map(to_operator_set).into(),
            metadata: metadata.into_iter().map(to_entry).collect(),
        };
        check_size(model.encoded_len())?;
        Ok(model.encode_to_vec())
    }

    /// Appends `_` to a `name` that is in use.
    fn create_tensor(&self, mut name: String) -> Tensor<'_> {
        while !self.used_names.borrow_mut().insert(name.clone()) {
            name.push('_');
        }
        let mut names = self.names.borrow_mut();
        names.push(name);
        Tensor { graph: self, index: names.len() - 1 }
    }

    fn create_intermediate(&self, prefix: &str) -> Tensor<'_> {
        let index = self.names.borrow().len();
        self.create_tensor(format!("/{prefix}_{index}"))
    }

    fn declare_input<'g>(&self, tensor: Tensor<'g>, value_type: Option<ValueType>) -> Tensor<'g> {
        self.scope.borrow_mut().inputs.push(ValueInfo { name: tensor.name(), value_type });
        tensor
    }

    fn declare_output(&self, name: String, tensor: Tensor, value_type: Option<ValueType>) {
        let node = build_node("Identity", &[tensor], Vec::new());
        let mut scope = self.scope.borrow_mut();
        scope.nodes.push(proto::Node { outputs: vec![name.clone()], ..node });
        scope.outputs.push(ValueInfo { name, value_type });
    }

    /// Appends `node`, and returns its outputs.
    fn add_node<const COUNT: usize>(&self, node: proto::Node) -> [Tensor<'_>; COUNT] {
        let outputs = std::array::from_fn(|_| self.create_intermediate(&node.operator));
        let node = proto::Node { outputs: outputs.map(Tensor::name).into(), ..node };
        self.scope.borrow_mut().nodes.push(node);
        outputs
    }

    /// Appends a node with one output.
    fn apply(&self, operator: &str, inputs: &[Tensor], attributes: Vec<Attribute>) -> Tensor<'_> {
        let [output] = self.add_node(build_node(operator, inputs, attributes));
        output
    }
}

impl Tensor<'_> {
    fn name(self) -> String {
        self.graph.names.borrow()[self.index].clone()
    }
}

fn build_node(operator: &str, inputs: &[Tensor], attributes: Vec<Attribute>) -> proto::Node {
    let inputs = inputs.iter().map(|input| input.name()).collect();
    proto::Node { operator: operator.into(), inputs, attributes, ..proto::Node::default() }
}

fn check_size(byte_count: usize) -> Result<(), ExportError> {
    if byte_count <= MAX_BYTE_COUNT { Ok(()) } else { Err(ExportError::TooLarge { byte_count }) }
}
