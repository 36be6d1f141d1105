//! Loops. A body is a closure that is called once, to build the subgraph. It may use any tensor of
//! the enclosing scopes.

use super::{Graph, Operand, Tensor, build_node};
use crate::proto::{self, Attribute, DataType, ValueType};

impl Graph {
    /// Replaces `state` by `body(iteration, state)`, `count` times.
    pub(crate) fn repeat<'g, const SIZE: usize>(
        &'g self,
        count: impl Operand<'g>,
        state: [Tensor<'g>; SIZE],
        body: impl FnOnce(Tensor<'g>, [Tensor<'g>; SIZE]) -> [Tensor<'g>; SIZE],
    ) -> [Tensor<'g>; SIZE] {
        self.repeat_while(count, state, |iteration, state| {
            (self.add_scalar(true), body(iteration, state))
        })
    }

    /// As [`repeat`](Self::repeat), but `body` also returns whether to continue. Outputs beyond
    /// the size of `state` are stacked along a new first axis.
    pub(crate) fn repeat_while<'g, const SIZE: usize, const OUTPUT_COUNT: usize>(
        &'g self,
        max_count: impl Operand<'g>,
        state: [Tensor<'g>; SIZE],
        body: impl FnOnce(Tensor<'g>, [Tensor<'g>; SIZE]) -> (Tensor<'g>, [Tensor<'g>; OUTPUT_COUNT]),
    ) -> [Tensor<'g>; OUTPUT_COUNT] {
        let subgraph = self.build_subgraph(|| {
            let iteration = self.add_parameter(Some(ValueType::scalar(DataType::Int64)));
            self.add_parameter(Some(ValueType::scalar(DataType::Bool)));
            let (should_continue, outputs) =
                body(iteration, state.map(|_| self.add_parameter(None)));
            [should_continue].into_iter().chain(outputs).collect()
        });
        let mut inputs = vec![max_count.into_tensor(self), self.add_scalar(true)];
        inputs.extend(state);
        self.add_node(build_node("Loop", &inputs, vec![subgraph]))
    }

    /// Stacks `body(index)` for each index below `count` along a new first axis.
    pub(crate) fn stack<'g>(
        &'g self,
        count: Tensor<'g>,
        body: impl FnOnce(Tensor<'g>) -> Tensor<'g>,
    ) -> Tensor<'g> {
        let [stacked] =
            self.repeat_while(count, [], |index, []| (self.add_scalar(true), [body(index)]));
        stacked
    }

    fn add_parameter(&self, value_type: Option<ValueType>) -> Tensor<'_> {
        self.declare_input(self.create_intermediate("Parameter"), value_type)
    }

    /// The `body` attribute of a loop. `add_nodes` returns the subgraph's outputs.
    fn build_subgraph<'g>(&'g self, add_nodes: impl FnOnce() -> Vec<Tensor<'g>>) -> Attribute {
        let enclosing_scope = self.scope.take();
        for output in add_nodes() {
            self.declare_output(self.create_intermediate("Result").name(), output, None);
        }
        let subgraph = self.scope.replace(enclosing_scope);
        Attribute::from_graph("body", proto::Graph { name: "body".into(), ..subgraph })
    }
}
