"""scikit-learn's MLPClassifier. It has no convolution, and always lowers the cross-entropy."""

import warnings

import numpy as np
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from peers.workloads import MOMENTUM, Job, Result, by_epochs


def measure(job: Job) -> Result | None:
    spec = job.spec
    if spec.convolution:
        return None
    warnings.simplefilter("ignore")
    threadpool_limits(job.threads)
    model = MLPClassifier(
        spec.sizes[1:-1], spec.activation.replace("sigmoid", "logistic"), alpha=0, shuffle=False,
        solver="adam" if spec.optimizer == "adam" else "sgd", batch_size=spec.batch,
        learning_rate_init=spec.rate, momentum=MOMENTUM * (spec.optimizer == "momentum"),
        nesterovs_momentum=False,
    )  # fmt: skip
    # A matrix of targets selects sigmoid outputs; two classes as labels share a single one.
    targets = job.labels if spec.softmax else job.targets
    model.partial_fit(job.x[:1], targets[:1], classes=np.arange(spec.sizes[-1]))
    del model._optimizer
    for (w, b), coefs, intercepts in zip(job.layers, model.coefs_, model.intercepts_, strict=True):
        coefs[:], intercepts[:] = w.T if coefs.shape == w.T.shape else (w[1] - w[0])[:, None], b[0]
    return by_epochs(
        job, lambda: model.partial_fit(job.x, targets), lambda: model.predict_proba(job.x)
    )
