//! The subset of ONNX's Protocol Buffers messages that the export writes. The field numbers are
//! those of onnx.proto.

use prost::Message;

/// `TensorProto.DataType`.
#[derive(Debug, Clone, Copy)]
pub(crate) enum DataType {
    Int64 = 7,
    String = 8,
    Bool = 9,
    Double = 11,
}

/// `AttributeProto.AttributeType`.
enum AttributeType {
    Int = 2,
    Graph = 5,
    Ints = 7,
    Strings = 8,
}

#[derive(Message)]
pub(crate) struct Model {
    #[prost(int64, tag = 1)]
    pub ir_version: i64,
    #[prost(string, tag = 2)]
    pub producer_name: String,
    #[prost(string, tag = 3)]
    pub producer_version: String,
    #[prost(message, required, tag = 7)]
    pub graph: Graph,
    #[prost(message, repeated, tag = 8)]
    pub operator_sets: Vec<OperatorSet>,
    #[prost(message, repeated, tag = 14)]
    pub metadata: Vec<MetadataEntry>,
}

#[derive(Message)]
pub(crate) struct OperatorSet {
    #[prost(string, required, tag = 1)]
    pub domain: String,
    #[prost(int64, tag = 2)]
    pub version: i64,
}

#[derive(Message)]
pub(crate) struct MetadataEntry {
    #[prost(string, tag = 1)]
    pub key: String,
    #[prost(string, tag = 2)]
    pub value: String,
}

#[derive(Message)]
pub(crate) struct Graph {
    #[prost(message, repeated, tag = 1)]
    pub nodes: Vec<Node>,
    #[prost(string, tag = 2)]
    pub name: String,
    #[prost(message, repeated, tag = 5)]
    pub initializers: Vec<Tensor>,
    #[prost(message, repeated, tag = 11)]
    pub inputs: Vec<ValueInfo>,
    #[prost(message, repeated, tag = 12)]
    pub outputs: Vec<ValueInfo>,
}

#[derive(Message)]
pub(crate) struct Node {
    #[prost(string, repeated, tag = 1)]
    pub inputs: Vec<String>,
    #[prost(string, repeated, tag = 2)]
    pub outputs: Vec<String>,
    #[prost(string, tag = 3)]
    pub name: String,
    #[prost(string, tag = 4)]
    pub operator: String,
    #[prost(message, repeated, tag = 5)]
    pub attributes: Vec<Attribute>,
    #[prost(string, tag = 7)]
    pub domain: String,
}

#[derive(Message)]
pub(crate) struct Attribute {
    #[prost(string, tag = 1)]
    name: String,
    #[prost(int64, optional, tag = 3)]
    integer: Option<i64>,
    #[prost(message, optional, tag = 6)]
    graph: Option<Graph>,
    #[prost(int64, repeated, tag = 8)]
    integers: Vec<i64>,
    #[prost(string, repeated, tag = 9)]
    strings: Vec<String>,
    #[prost(int32, tag = 20)]
    attribute_type: i32,
}

impl Attribute {
    pub(crate) fn from_integer(name: &str, integer: i64) -> Self {
        Self { integer: Some(integer), ..Self::new(name, AttributeType::Int) }
    }

    pub(crate) fn from_graph(name: &str, graph: Graph) -> Self {
        Self { graph: Some(graph), ..Self::new(name, AttributeType::Graph) }
    }

    pub(crate) fn from_integers(name: &str, integers: Vec<i64>) -> Self {
        Self { integers, ..Self::new(name, AttributeType::Ints) }
    }

    pub(crate) fn from_strings(name: &str, strings: Vec<String>) -> Self {
        Self { strings, ..Self::new(name, AttributeType::Strings) }
    }

    fn new(name: &str, attribute_type: AttributeType) -> Self {
        Self { name: name.into(), attribute_type: attribute_type as i32, ..Self::default() }
    }
}

#[derive(Message)]
pub(crate) struct Tensor {
    #[prost(int64, repeated, tag = 1)]
    pub shape: Vec<i64>,
    #[prost(int32, tag = 2)]
    pub data_type: i32,
    #[prost(string, repeated, tag = 6)]
    pub string_data: Vec<String>,
    #[prost(string, tag = 8)]
    pub name: String,
    /// Numbers in little-endian byte order.
    #[prost(bytes = "vec", tag = 9)]
    pub raw_data: Vec<u8>,
}

#[derive(Message)]
pub(crate) struct ValueInfo {
    #[prost(string, tag = 1)]
    pub name: String,
    /// The inputs and outputs of a subgraph may leave it to type inference.
    #[prost(message, optional, tag = 2)]
    pub value_type: Option<ValueType>,
}

#[derive(Message)]
pub(crate) struct ValueType {
    #[prost(message, required, tag = 1)]
    tensor_type: TensorType,
}

impl ValueType {
    pub(crate) fn scalar(data_type: DataType) -> Self {
        Self::new(data_type, Vec::new())
    }

    /// Any number of rows, each of `row_shape`.
    pub(crate) fn batch(data_type: DataType, row_shape: &[usize]) -> Self {
        let mut dimensions = vec![Dimension { length: None, symbol: Some("rows".into()) }];
        let to_dimension = |&length| Dimension { length: Some(length as i64), symbol: None };
        dimensions.extend(row_shape.iter().map(to_dimension));
        Self::new(data_type, dimensions)
    }

    fn new(data_type: DataType, dimensions: Vec<Dimension>) -> Self {
        Self {
            tensor_type: TensorType { data_type: data_type as i32, shape: Shape { dimensions } },
        }
    }
}

#[derive(Message)]
struct TensorType {
    #[prost(int32, tag = 1)]
    data_type: i32,
    #[prost(message, required, tag = 2)]
    shape: Shape,
}

#[derive(Message)]
struct Shape {
    #[prost(message, repeated, tag = 1)]
    dimensions: Vec<Dimension>,
}

#[derive(Message)]
struct Dimension {
    #[prost(int64, optional, tag = 1)]
    length: Option<i64>,
    #[prost(string, optional, tag = 2)]
    symbol: Option<String>,
}
