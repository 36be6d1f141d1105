//! The partitioned SVM. The graph loops over the leaves that any row reaches, and evaluates each on
//! its own rows only. The leaves are data, so the number of nodes does not grow with them.

use widemargin::parts::{Leaf, PartitionedSvm, Preprocessor};

use super::classes::{expand_binary, expand_classes};
use super::kernel::KernelFormula;
use super::one_vs_one::{OneVsOneLayout, OneVsOneSvm, SINGLE_CLASS_SCORE};
use super::routing::find_leaves;
use crate::ExportError;
use crate::graph::{Graph, RaggedArray, Tensor};

/// The mean over the trees of the scores of each row's leaf.
pub(super) fn compute_scores<'g>(
    svm: &PartitionedSvm,
    preprocessor: &Preprocessor,
    rows: Tensor<'g>,
    score_count: usize,
) -> Result<Tensor<'g>, ExportError> {
    let graph = rows.graph;
    let leaves: Vec<&Leaf> = svm.trees().iter().flat_map(|tree| &tree.leaves).collect();
    let kernel = get_shared_kernel(&leaves)?;
    let support_rows = graph.add_rows(&preprocessor.transform(svm.support_rows())?)?;
    let support_indices =
        index_leaves(graph, &leaves, |leaf| if is_pure(leaf) { &[] } else { &leaf.support });
    let parameters = LeafParameters::new(graph, &leaves, score_count);

    let leaf_indices = find_leaves(svm.trees(), rows, preprocessor.scaler().features());
    let reached_leaves = leaf_indices.find_unique();
    let zeros = rows.create_zeros(if score_count > 2 { score_count as i64 } else { 1 });
    let [sums] = graph.repeat(reached_leaves.size(), [zeros], |iteration, [sums]| {
        let leaf = reached_leaves.gather(iteration, 0);
        let row_indices = leaf_indices.equal(leaf).find_nonzero().gather(0, 0);
        let support_vectors = support_rows.gather(support_indices.get_vector(leaf), 0);
        let kernel_values = kernel.compute_matrix(rows.gather(row_indices, 0), support_vectors);
        let updated_sums = sums.gather(row_indices, 0) + parameters.score_leaf(leaf, kernel_values);
        [sums.scatter(row_indices.unsqueeze(1), updated_sums, 0)]
    });
    let means = sums / svm.trees().len() as f64;
    Ok(if score_count == 2 { expand_binary(means) } else { means })
}

/// The coefficients and biases of all leaves.
enum LeafParameters<'g> {
    /// A regression, or two classes.
    SingleOutput { coefficients: RaggedArray<'g>, biases: Tensor<'g> },
    OneVsOne {
        class_count: usize,
        classes: RaggedArray<'g>,
        class_offsets: RaggedArray<'g>,
        coefficients: RaggedArray<'g>,
        biases: RaggedArray<'g>,
    },
}

impl<'g> LeafParameters<'g> {
    fn new(graph: &'g Graph, leaves: &[&Leaf], class_count: usize) -> Self {
        if class_count <= 2 {
            let get_function = |leaf: &&Leaf| match leaf.classes[..] {
                [0] => (Vec::new(), -SINGLE_CLASS_SCORE),
                [_] => (Vec::new(), SINGLE_CLASS_SCORE),
                _ => (leaf.coefficients.clone(), leaf.biases[0]),
            };
            let (coefficients, biases): (Vec<_>, Vec<_>) = leaves.iter().map(get_function).unzip();
            let coefficients = RaggedArray::new(graph, coefficients);
            return Self::SingleOutput { coefficients, biases: graph.add_vector(biases) };
        }
        let build_layout = |leaf: &&Leaf| {
            let class_sizes = if is_pure(leaf) { &[0] } else { &leaf.class_sizes[..] };
            let layout = OneVsOneLayout::new(class_sizes, &leaf.coefficients, &leaf.biases);
            (layout.class_offsets, layout.coefficients, layout.biases)
        };
        let (class_offsets, coefficients, biases): (Vec<_>, Vec<_>, Vec<_>) =
            leaves.iter().map(build_layout).collect();
        Self::OneVsOne {
            class_count,
            classes: index_leaves(graph, leaves, |leaf| &leaf.classes),
            class_offsets: RaggedArray::new(graph, class_offsets),
            coefficients: RaggedArray::new(graph, coefficients),
            biases: RaggedArray::new(graph, biases),
        }
    }

    fn score_leaf(&self, leaf: Tensor<'g>, kernel_values: Tensor<'g>) -> Tensor<'g> {
        match *self {
            Self::SingleOutput { coefficients, biases } => {
                kernel_values.matmul(coefficients.get_vector(leaf).unsqueeze(1))
                    + biases.gather(leaf, 0)
            }
            Self::OneVsOne { class_count, classes, class_offsets, coefficients, biases } => {
                let svm = OneVsOneSvm {
                    class_offsets: class_offsets.get_vector(leaf),
                    coefficients: coefficients.get_vector(leaf),
                    biases: biases.get_vector(leaf),
                };
                expand_classes(
                    svm.compute_scores(kernel_values).values,
                    classes.get_vector(leaf),
                    class_count,
                )
            }
        }
    }
}

/// A leaf of one class has no SVM.
fn is_pure(leaf: &Leaf) -> bool {
    leaf.classes.len() == 1
}

fn index_leaves<'g>(
    graph: &'g Graph,
    leaves: &[&Leaf],
    get_indices: impl Fn(&Leaf) -> &[u32],
) -> RaggedArray<'g> {
    RaggedArray::new(
        graph,
        leaves.iter().map(|leaf| get_indices(leaf).iter().copied().map(i64::from)),
    )
}

fn get_shared_kernel(leaves: &[&Leaf]) -> Result<KernelFormula, ExportError> {
    let mut kernels = leaves
        .iter()
        .map(|leaf| KernelFormula::new(&leaf.kernel))
        .collect::<Result<Vec<_>, _>>()?;
    kernels.dedup();
    match kernels[..] {
        [kernel] => Ok(kernel),
        _ => Err(ExportError::Unsupported {
            part: "a partition whose leaves have different kernels",
        }),
    }
}
