"""Importing this module registers the drop-in estimators with skl2onnx.

Each graph has the inputs, outputs and options of the graph that skl2onnx builds for the
scikit-learn estimator of the same name.

Examples
--------
>>> import numpy as np
>>> import widemargin.skl2onnx
>>> from skl2onnx import to_onnx
>>> X = np.array([[0], [1], [4], [5]], dtype=np.float32)
>>> graph = to_onnx(widemargin.SVR().fit(X, X.ravel()), X).graph
>>> [output.name for output in graph.output]
['variable']
"""

from widemargin.skl2onnx._registration import register_converters

register_converters()
