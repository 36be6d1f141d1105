"""Fast support vector machines and particle swarm tuning, as scikit-learn estimators."""

from widemargin._core import VERSION
from widemargin._optimize import minimize, minimize_pareto
from widemargin._perceptron import Perceptron
from widemargin._pipeline.anomaly import AnomalyDetector
from widemargin._pipeline.classifier import SwarmSVC
from widemargin._pipeline.loading import load
from widemargin._pipeline.regressor import SwarmSVR
from widemargin._prune import DensityPruner
from widemargin._search_cv import SwarmSearchCV
from widemargin._space import Categorical, Integer, Real
from widemargin._svm.classifiers import SVC, NuSVC
from widemargin._svm.linear import LinearSVC, LinearSVR
from widemargin._svm.novelty import OneClassSVM
from widemargin._svm.regressors import SVR, NuSVR
from widemargin._swarm import ParetoSwarm, Swarm

__version__ = VERSION

__all__ = [
    "SVC",
    "SVR",
    "AnomalyDetector",
    "Categorical",
    "DensityPruner",
    "Integer",
    "LinearSVC",
    "LinearSVR",
    "NuSVC",
    "NuSVR",
    "OneClassSVM",
    "ParetoSwarm",
    "Perceptron",
    "Real",
    "Swarm",
    "SwarmSVC",
    "SwarmSVR",
    "SwarmSearchCV",
    "load",
    "minimize",
    "minimize_pareto",
]
