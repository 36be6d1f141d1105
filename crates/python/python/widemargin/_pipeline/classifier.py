"""SwarmSVC."""

from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.metaestimators import available_if

from widemargin import _core
from widemargin._pipeline.base import Kernel, Scaling
from widemargin._pipeline.problem import Target
from widemargin._pipeline.search import BaseSwarmSvm, Effort, ParameterRange, Solver, SplitPolicy
from widemargin._targets import encode_known_labels, encode_labels
from widemargin._threads import resolve_thread_count
from widemargin._types import ClassWeight, Data, FloatArray, RandomState

Scoring: TypeAlias = Literal[
    "accuracy",
    "balanced_accuracy",
    "f1",
    "matthews_corrcoef",
    "roc_auc",
    "average_precision",
    "neg_log_loss",
]

# The attribute names in pickles from version 0.1.0, and their current names.
_RENAMED_ATTRIBUTES = {"_names": "_class_names", "_places": "_model_class_indices"}


class SwarmSVC(ClassifierMixin, BaseSwarmSvm):
    """A self-tuning SVM classifier: it searches the kernel, the distance metric, C and γ.

    Under a multi-process or distributed joblib backend, the search and the leaves of a partitioned
    SVM run on its workers.

    Parameters
    ----------
    C, gamma : float, tuple (low, high) or None, default=None
        A fixed value, or the range to search. None derives the range from the data. A given
        `gamma` implies the RBF kernel and min-max scaling, unless those are given too.
    kernel : {"rbf", "laplacian", "exponential", "linear", "poly", "sigmoid"}, default=None
        None lets the search select it.
    degree : int, default=3
        The degree of the polynomial kernel.
    coef0 : float, default=None
        The kernel's constant term. None is 1 for "poly" and 0 for "sigmoid".
    scaling : {"minmax", "standard", "rank", "robust", "unit_norm", "none"}, default=None
        None lets the search select it.
    prune : "auto" or bool, default="auto"
        Whether to remove redundant rows. "auto" does if that is cheap and cross-validates no worse.
    effort : {"fast", "standard", "thorough"}, default="standard"
        "fast" searches only C and γ of an RBF kernel on min-max scaled features. "standard" also
        selects the kernel and learns a metric. "thorough" averages the best of more model families.
    solver : {"auto", "exact", "partitioned"}, default="auto"
        "partitioned" trains local SVMs in time linear in the rows. "auto" uses it when an exact
        fit would be too expensive.
    scoring : str, default=None
        The search's objective: "accuracy", "balanced_accuracy", "f1", "matthews_corrcoef",
        "roc_auc", "average_precision" or "neg_log_loss". With three or more classes, F1 and the
        areas are macro averages. None is accuracy, except: balanced accuracy for
        `class_weight="balanced"`, and the F1 of a minority class under 10% of two classes.
    threshold : float, default=None
        For two classes, the second is predicted above this probability or, without probabilities,
        this score. None tunes it for `scoring`, unless that is accuracy or log loss.
    cv : int, splitter or iterable of splits, default=None
        The number of folds, or any scikit-learn splitter. None is at most 5 folds.
    split : {"auto", "random", "group", "time"}, default="auto"
        How rows are assigned to folds, unless `cv` gives the splits. "auto" is by time if there
        are times, else by group if there are groups or duplicated rows, else stratified at random.
    n_iter : int, default=None
        The number of candidates that the swarm proposes per model family. None is two or three
        generations. A local search may add a few.
    n_particles : int, default=6
        The number of candidates per generation, which are evaluated in parallel.
    class_weight : dict or "balanced", default=None
        The misclassification cost of each class. It does not shift the probabilities.
    probability : bool, default=False
        Whether to calibrate probabilities on out-of-fold scores.
    max_time : float, default=None
        A time limit for the whole fit in seconds. The result is the best model that it allows.
    cache_size : float, default=None
        The memory budget in megabytes, beyond the rows. It affects speed only. None follows the
        process's cgroup or the machine.
    random_state : int, RandomState or None, default=0
        Seeds the folds, the swarm and the pruner. An integer equals the command line's `--seed`.
    n_jobs : int, default=None
        The maximum number of threads. None uses joblib's configuration, or else every core.
        Results do not depend on it.

    Attributes
    ----------
    best_params_ : dict
        The selected `C`, `gamma` (for the preprocessed features), `kernel`, `scaling` and
        `metric_learning`. `relevance` is the exponent of mutual-information feature weights.
    ensemble_params_ : list of dict
        The same for every member of the ensemble, best first.
    best_score_ : float
        The pooled cross-validation score. As the maximum of many, it is slightly optimistic.
    cv_results_ : dict of columns
        For every trial: `params`, `mean_test_score`, `rank_test_score`, its generation `iter`, its
        sample size `n_resources`, the `n_folds` it ran, and whether it was `complete` and `pruned`.
    best_index_ : int
        The index of the selected trial.
    scoring_, solver_ : str
        The resolved `scoring` and `solver`.
    threshold_ : float or None
        The tuned or given threshold above which `pos_label_` is predicted.
    pos_label_ : label or None
        The positive one of two classes.
    column_weights_ : dict
        Each column's fraction of the learned metric, in descending order. Empty without a metric.
    coef_ : ndarray
        For a linear model only, its weights for the scaled features, with the shape and signs of
        `SVC.coef_`, or of `LinearSVC.coef_` if the search selected a one-vs-rest linear SVM.
    n_support_ : ndarray
        The number of support vectors per class. Empty unless the model is one exact kernel SVM.
    n_pruned_ : int
        The number of rows removed before the final fit.
    classes_, n_splits_, n_features_in_, feature_names_in_
        As in scikit-learn.
    """

    def __init__(
        self,
        *,
        C: ParameterRange = None,
        gamma: ParameterRange = None,
        kernel: Kernel = None,
        degree: int = 3,
        coef0: float | None = None,
        scaling: Scaling = None,
        prune: bool | Literal["auto"] = "auto",
        effort: Effort = "standard",
        solver: Solver = "auto",
        scoring: Scoring | None = None,
        threshold: float | None = None,
        cv: Any = None,
        split: SplitPolicy = "auto",
        n_iter: int | None = None,
        n_particles: int = _core.PARTICLES,
        class_weight: ClassWeight = None,
        probability: bool = False,
        max_time: float | None = None,
        cache_size: float | None = None,
        random_state: RandomState = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.kernel = kernel
        self.degree = degree
        self.coef0 = coef0
        self.scaling = scaling
        self.prune = prune
        self.effort = effort
        self.solver = solver
        self.scoring = scoring
        self.threshold = threshold
        self.cv = cv
        self.split = split
        self.n_iter = n_iter
        self.n_particles = n_particles
        self.class_weight = class_weight
        self.probability = probability
        self.max_time = max_time
        self.cache_size = cache_size
        self.random_state = random_state
        self.n_jobs = n_jobs

    def predict(self, X: Data) -> NDArray[Any]:
        """Return each row's class."""
        rows = self._prepare_rows(X)
        class_indices = self._model.predict_classes(rows, resolve_thread_count(self.n_jobs))
        return self._model_classes.take(class_indices)

    def decision_function(self, X: Data) -> FloatArray:
        """Return one score per row and class; for two classes, one that is positive for the second.

        A kernel SVM's score for a class is its decision value against the strongest other class.
        """
        scores = self._compute_scores(self._prepare_rows(X))
        if len(self.classes_) > 2:
            return scores[:, self._model_class_indices]
        return scores.ravel() if self._model_class_indices[1] == 1 else -scores.ravel()

    @available_if(lambda self: self.probability or self.scoring == "neg_log_loss")
    def predict_proba(self, X: Data) -> FloatArray:
        """Return each row's class probabilities. Requires `probability=True`."""
        rows = self._prepare_rows(X)
        if not self._model.has_probabilities:
            raise NotFittedError("this SwarmSVC was fitted without probabilities; call fit again")
        probabilities = self._model.compute_probabilities(rows, resolve_thread_count(self.n_jobs))
        return probabilities[:, self._model_class_indices]

    def _encode_training_target(
        self, y: Data, row_count: int, sample_weight: Data
    ) -> tuple[Target, list[float] | None]:
        labels = encode_labels(y, row_count, sample_weight, self.class_weight)
        self._set_classes(labels.classes, [str(label) for label in labels.classes.tolist()])
        is_balanced = isinstance(self.class_weight, str)
        return (self._class_names, labels.indices), None if is_balanced else labels.class_factors

    def _encode_test_target(self, y: Data, row_count: int) -> Target:
        labels = encode_known_labels(self.classes_, y, row_count, None, None)
        return self._class_names, labels.indices

    def _set_classes(self, classes: NDArray[Any], names: list[str]) -> None:
        self.classes_ = classes
        self._class_names = names

    def _set_model(self, model: _core.Model, report: dict[str, Any]) -> None:
        super()._set_model(model, report)
        # The model sorts numeric strings by value, so its class order can differ from `classes_`.
        index_by_name = {name: index for index, name in enumerate(report["classes"])}
        self._model_class_indices: NDArray[np.intp] = np.array(
            [index_by_name[name] for name in self._class_names]
        )
        self._model_classes = self.classes_[np.argsort(self._model_class_indices)]
        if len(self.n_support_):
            self.n_support_ = self.n_support_[self._model_class_indices]
        self.threshold_ = report["threshold"]
        positive_index = index_by_name.get(report["positive_class"])
        self.pos_label_ = None if positive_index is None else self._model_classes[positive_index]

    def _arrange_coefficients(self, weights: FloatArray, is_one_vs_one: bool) -> FloatArray:
        indices = self._model_class_indices
        if len(indices) == 2:
            return weights if indices[1] == 1 else -weights
        if not is_one_vs_one:
            return weights[indices]
        # The model's pair (i, j) is positive for class j, and scikit-learn's for class i.
        first, second = np.triu_indices(len(indices), 1)
        pair_indices = np.zeros((len(indices), len(indices)), dtype=np.intp)
        pair_indices[first, second] = pair_indices[second, first] = np.arange(len(first))
        signs = np.sign(indices[first] - indices[second])
        coefficients: FloatArray = (
            signs[:, None] * weights[pair_indices[indices[first], indices[second]]]
        )
        return coefficients

    def __setstate__(self, state: dict[str, Any]) -> None:
        renamed = {_RENAMED_ATTRIBUTES.get(name, name): value for name, value in state.items()}
        super().__setstate__(renamed)
