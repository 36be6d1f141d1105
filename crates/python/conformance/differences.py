"""The scikit-learn tests that fail, grouped by cause. docs/python.md describes each difference."""

KNOWN_DIFFERENCES = {
    "probability=True is not deprecated, and probA_ and probB_ do not exist": [
        "test_probability_raises_futurewarning",
        "test_svc_nusvc_probA_probB_deprecated",
    ],
    "negative sample weights raise an error": [
        "test_negative_weight_equal_coeffs",
        "test_negative_weights_svc_leave_two_labels",
    ],
    "sparse input is accepted by a model of dense rows, and as a precomputed kernel": [
        "test_bad_input",
        "test_sparse_precomputed",
    ],
    "results agree within the solver tolerance or float32 rounding, not to six decimals": [
        "test_precomputed",
        "test_svc_clone_with_callable_kernel",
        "test_svr_predict",
        "test_svc_ovr_tie_breaking",
        "test_custom_kernel_not_array_input",
        "test_svm_regressor_sided_sample_weight",
    ],
    "the solver converges within the test's max_iter, so it does not warn": [
        "test_libsvm_convergence_warnings",
        "test_linear_svm_convergence_warnings",
        "test_timeout",
    ],
    "LinearSVC accepts every combination of loss, penalty and dual": ["test_linearsvc_parameters"],
    "LinearSVC has no Crammer-Singer formulation": [
        "test_crammer_singer_binary",
        "test_linearsvc_crammer_singer",
    ],
    "the test modifies a private attribute": [
        "test_svc_raises_error_internal_representation",
        "test_tweak_params",
    ],
    "a callable kernel that returns the wrong shape raises in fit, not in predict": [
        "test_svr_errors",
    ],
    "a perceptron that does not converge keeps its averaged weights": [
        "test_perceptron_correctness",
    ],
}
