//! The descent of all rows through all trees of a partition, one level at a time.

use widemargin::parts::{Node, Tree};

use crate::graph::Tensor;
use crate::proto::DataType;

/// A node, with indices into the nodes and the leaves of all trees. A leaf is its own child.
#[derive(Default)]
struct FlatNode<'a> {
    normal: &'a [(u32, f64)],
    threshold: f64,
    left: usize,
    right: usize,
    leaf: usize,
}

/// The index among all trees' leaves of each row's leaf in each tree, of shape [rows, trees].
pub(super) fn find_leaves<'g>(
    trees: &[Tree],
    rows: Tensor<'g>,
    feature_count: usize,
) -> Tensor<'g> {
    let graph = rows.graph;
    let (nodes, roots) = flatten_trees(trees);
    let add_index_field = |get_index: fn(&FlatNode) -> usize| {
        graph.add_vector(nodes.iter().map(|node| get_index(node) as i64))
    };
    let left_children = add_index_field(|node| node.left);
    let right_children = add_index_field(|node| node.right);
    let thresholds = graph.add_vector(nodes.iter().map(|node| node.threshold));

    // The normals are padded with zeros to one length.
    let normal_length = nodes.iter().map(|node| node.normal.len()).fold(1, usize::max);
    let components = nodes.iter().flat_map(|node| {
        let components =
            node.normal.iter().copied().filter(|&(feature, _)| (feature as usize) < feature_count);
        components.chain(std::iter::repeat((0, 0.0))).take(normal_length)
    });
    let shape = [nodes.len(), normal_length];
    let normal_features =
        graph.add_constant(&shape, components.clone().map(|(feature, _)| i64::from(feature)));
    let normal_values = graph.add_constant(&shape, components.map(|(_, value)| value));

    let start = rows.create_zeros(1).cast(DataType::Int64) + graph.add_vector(roots);
    let [reached_nodes] = graph.repeat(compute_depth(&nodes), [start], |_, [current]| {
        // A 0 in a shape keeps the length of that axis.
        let flat_shape = graph.add_vector([0, (trees.len() * normal_length) as i64]);
        let nested_shape = graph.add_vector([0, trees.len() as i64, normal_length as i64]);
        let features = normal_features.gather(current, 0).reshape(flat_shape);
        let values = rows.gather_elements(features, 1).reshape(nested_shape);
        let projections = (values * normal_values.gather(current, 0)).reduce_sum(2).squeeze(2);
        let goes_right = projections.greater(thresholds.gather(current, 0));
        [goes_right.select(right_children.gather(current, 0), left_children.gather(current, 0))]
    });
    add_index_field(|node| node.leaf).gather(reached_nodes, 0)
}

/// Returns the nodes of all trees, and the index of each root.
fn flatten_trees(trees: &[Tree]) -> (Vec<FlatNode<'_>>, Vec<i64>) {
    let mut nodes = Vec::new();
    let mut roots = Vec::new();
    let mut leaf_offset = 0;
    for tree in trees {
        let root = nodes.len();
        nodes.extend(tree.nodes.iter().zip(root..).map(|(node, index)| match node {
            Node::Split { normal, threshold, right } => FlatNode {
                normal,
                threshold: *threshold,
                left: index + 1,
                right: root + right,
                leaf: 0,
            },
            Node::Leaf(leaf) => FlatNode {
                left: index,
                right: index,
                leaf: leaf_offset + leaf,
                ..FlatNode::default()
            },
        }));
        roots.push(root as i64);
        leaf_offset += tree.leaves.len();
    }
    (nodes, roots)
}

/// The most splits on any path. A node's children follow it.
fn compute_depth(nodes: &[FlatNode]) -> i64 {
    let mut heights = vec![0; nodes.len()];
    for (index, node) in nodes.iter().enumerate().rev() {
        if node.left != index {
            heights[index] = 1 + heights[node.left].max(heights[node.right]);
        }
    }
    heights.into_iter().max().unwrap_or(0)
}
