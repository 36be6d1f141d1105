"""Conversion by delegation: skl2onnx's own converter runs on an equivalent estimator."""

from dataclasses import dataclass
from typing import Any

from skl2onnx import get_model_alias
from skl2onnx.common._registration import get_shape_calculator
from skl2onnx.common.data_types import guess_proto_type


@dataclass(frozen=True)
class Conversion:
    """The three arguments that skl2onnx passes to a converter."""

    scope: Any
    operator: Any
    container: Any

    @property
    def estimator(self) -> Any:
        return self.operator.raw_operator

    def delegate(
        self, sklearn_class: type, surrogate: Any, inputs: list[Any], options: dict[str, Any]
    ) -> list[str]:
        """Convert `surrogate` as an instance of `sklearn_class`, and return its output names."""
        operator = self.scope.declare_local_operator(get_model_alias(sklearn_class), surrogate)
        self.scope.add_options(id(surrogate), options)
        self.container.add_options(id(surrogate), options)
        operator.inputs = inputs
        for output in self.operator.outputs:
            variable = self.scope.declare_local_variable(output.raw_name, type(output.type)())
            operator.outputs.append(variable)
        return [output.full_name for output in operator.outputs]

    def add_node(self, op_type: str, *inputs: str, **attributes: Any) -> str:
        """Add a node with one output, and return the output's name."""
        output: str = self.scope.get_unique_variable_name(op_type)
        self.container.add_node(op_type, list(inputs), output, **attributes)
        return output

    def add_constant(self, values: Any, output_index: int) -> str:
        """Add a vector with the element type of one of the operator's outputs; return its name."""
        name: str = self.scope.get_unique_variable_name("constant")
        element_type = guess_proto_type(self.operator.outputs[output_index].type)
        self.container.add_initializer(name, element_type, [len(values)], values)
        return name

    def bind_outputs(self, names: list[str]) -> None:
        """Connect the named tensors to the outputs of the estimator's operator."""
        for name, output in zip(names, self.operator.outputs, strict=True):
            self.container.add_node("Identity", name, output.full_name)


def calculate_shapes(sklearn_class: type, surrogate: Any, operator: Any) -> None:
    """Set the output shapes of `operator` to those that skl2onnx infers for `surrogate`."""
    alias = get_model_alias(sklearn_class)
    get_shape_calculator(alias)(operator.new_raw_operator(surrogate, alias))
