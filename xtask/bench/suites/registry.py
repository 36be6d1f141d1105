"""Every suite, in the order of docs/performance.md."""

from suites import (
    anomaly,
    cluster,
    conformance,
    fits,
    large,
    linear,
    perceptron,
    pruning,
    python,
    reading,
    search,
    shapes,
    tables,
    threads,
    tools,
)

SUITES = {
    suite.name: suite
    for suite in (
        tables.TABLES,
        tables.FULL_TABLES,
        large.LARGE,
        large.GROWTH,
        anomaly.ANOMALY,
        search.SEARCH,
        search.ACCURACY,
        search.SEEDS,
        search.LARGE_SEARCH,
        fits.FIT,
        fits.KINDS_OF_FIT,
        fits.EMBEDDINGS,
        threads.THREADS,
        linear.LINEAR,
        shapes.SHAPES_SUITE,
        tools.TOOLS,
        python.PYTHON,
        cluster.CLUSTER,
        reading.READING,
        perceptron.PERCEPTRON,
        pruning.DENSITY,
        pruning.BOUNDARY,
        conformance.CONFORMANCE,
    )
}
DEFAULT_SUITE_NAMES = ["fit", "search"]
