"""Support vector machines with the API of `sklearn.svm`."""
