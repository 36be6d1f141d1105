//! The class scores of a one-vs-one SVM.
//!
//! The margin M[row, i, j] is the decision value of the pair (i, j), signed in favor of class i.
//! The number of classes k is known only at run time, so that all leaves of a partition can share
//! one subgraph.

use widemargin::svm::class_pairs;

use super::Scores;
use crate::graph::Tensor;
use crate::proto::DataType;

/// The score in a leaf of one class.
pub(super) const SINGLE_CLASS_SCORE: f64 = 1.0;

/// The parameters of an SVM, with each sign in favor of the class that it belongs to.
pub(super) struct OneVsOneLayout {
    /// The index of each class's first support vector, and then the number of support vectors.
    pub(super) class_offsets: Vec<i64>,
    /// For each support vector, its coefficient against each of the k classes.
    pub(super) coefficients: Vec<f64>,
    /// For each class, its bias against each of the k classes. The diagonal is the score of a class
    /// without opponents, and otherwise too large to be any class's least margin.
    pub(super) biases: Vec<f64>,
}

impl OneVsOneLayout {
    /// Converts the layout of a [`KernelExpansion`](widemargin::svm::KernelExpansion).
    pub(super) fn new(class_sizes: &[usize], coefficients: &[f64], biases: &[f64]) -> Self {
        let class_count = class_sizes.len();
        let mut offsets = vec![0];
        for size in class_sizes {
            offsets.push(offsets[offsets.len() - 1] + size);
        }
        let support_count = offsets[class_count];
        let diagonal = if class_count == 1 { SINGLE_CLASS_SCORE } else { f64::MAX };
        let mut layout = Self {
            class_offsets: offsets.iter().map(|&offset| offset as i64).collect(),
            coefficients: vec![0.0; support_count * class_count],
            biases: vec![diagonal; class_count * class_count],
        };
        for ((first, second), bias) in class_pairs(class_count).zip(biases) {
            for (class, opponent, row, sign) in
                [(first, second, second - 1, -1.0), (second, first, first, 1.0)]
            {
                layout.biases[class * class_count + opponent] = sign * bias;
                for vector in offsets[class]..offsets[class + 1] {
                    let coefficient = coefficients[row * support_count + vector];
                    layout.coefficients[vector * class_count + opponent] = sign * coefficient;
                }
            }
        }
        layout
    }
}

/// The vectors of a [`OneVsOneLayout`], in the graph.
pub(super) struct OneVsOneSvm<'g> {
    pub(super) class_offsets: Tensor<'g>,
    pub(super) coefficients: Tensor<'g>,
    pub(super) biases: Tensor<'g>,
}

impl<'g> OneVsOneSvm<'g> {
    /// A class's score is its least margin. If no class beats all others, the winner of the vote is
    /// raised to just above the highest score.
    pub(super) fn compute_scores(&self, kernel_values: Tensor<'g>) -> Scores<'g> {
        let class_count = self.class_offsets.size() - 1;
        let classes = class_count.range();
        let margins = self.compute_margins(kernel_values, class_count);
        let scores = margins.reduce_min(2).squeeze(2);
        let highest = scores.reduce_max(1);
        let raised = highest + (highest.abs() * f64::EPSILON).max(f64::MIN_POSITIVE);
        let is_raised =
            find_vote_winner(margins, classes).equal(classes).and(highest.less_or_equal(0.0));
        Scores { values: is_raised.select(raised, scores), margins: Some(margins) }
    }

    /// M = S − Sᵀ + biases, where S[row, i, j] sums the terms of class i's support vectors against j.
    fn compute_margins(&self, kernel_values: Tensor<'g>, class_count: Tensor<'g>) -> Tensor<'g> {
        let graph = kernel_values.graph;
        let matrix_shape =
            graph.concatenate(&[graph.add_vector([-1]), class_count.unsqueeze(0)], 0);
        let coefficients = self.coefficients.reshape(matrix_shape);
        let sums = graph.stack(class_count, |class| {
            let class_values = kernel_values.slice_segment(self.class_offsets, class, 1);
            class_values.matmul(coefficients.slice_segment(self.class_offsets, class, 0))
        });
        sums.transpose([1, 0, 2]) - sums.transpose([1, 2, 0]) + self.biases.reshape(matrix_shape)
    }
}

/// The class with the most votes; of those, the first with the largest sum of margins.
fn find_vote_winner<'g>(margins: Tensor<'g>, classes: Tensor<'g>) -> Tensor<'g> {
    let own_classes = classes.unsqueeze(1);
    let wins_tie = margins.equal(0.0).and(classes.greater(own_classes));
    let votes = margins.greater(0.0).or(wins_tie).cast(DataType::Double).reduce_sum(2);
    let margin_sums = own_classes.equal(classes).select(0.0, margins).reduce_sum(2);
    votes.equal(votes.reduce_max(1)).select(margin_sums, f64::MIN).squeeze(2).argmax()
}
