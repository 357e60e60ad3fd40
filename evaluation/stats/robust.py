"""Least squares with CR2 errors clustered by participant, and small-sample tests on it.

statsmodels has neither CR2 nor its degrees of freedom. The methods are those of Bell and McCaffrey
(2002) and Pustejovsky and Tipton (2018), and agree with the R package clubSandwich.
"""

from collections.abc import Mapping

import numpy as np
from scipy import linalg, special

from evaluation.stats.inference import NEGLIGIBLE, t_test, too_few_df, untestable
from evaluation.stats.messages import Message
from evaluation.stats.results import FTest, TTest

ALIASED = 1e-7
# The share of a contrast's variance that the residuals must be able to show.
LEAST_VISIBLE = 0.9


class Fit:
    """y on named blocks of columns, with an intercept or with participants absorbed.

    `participants` holds codes from 0 up, all of them used. Tests take weights on the columns.
    """

    def __init__(
        self,
        y: np.ndarray,
        participants: np.ndarray,
        blocks: Mapping[str, np.ndarray],
        absorb: bool,
    ) -> None:
        x = np.hstack([np.ones((len(y), 1)), *blocks.values()])
        ends = np.cumsum([1, *(block.shape[1] for block in blocks.values())])
        self._spans = {name: slice(*ends[i : i + 2]) for i, name in enumerate(blocks)}
        self._width = x.shape[1]
        self._reason = untestable(y)
        self._spread = float(y.std(ddof=1)) if len(y) > 1 else 0.0

        norms = np.linalg.norm(x, axis=0)
        if absorb:
            x, y = centred(x, participants), centred(y[:, None], participants)[:, 0]
        q, r = np.linalg.qr(x)
        self._kept = independent_columns(r, norms)
        rotation, self._r = np.linalg.qr(r[:, self._kept])
        q = q @ rotation
        # Every column, dropped ones included, as a combination of the kept ones.
        self._aliases = linalg.solve_triangular(self._r, rotation.T @ r)
        self._beta = linalg.solve_triangular(self._r, q.T @ y)
        residuals = y - q @ (q.T @ y)
        self._clusters = []
        hidden = []
        for rows in _rows_by_cluster_size(participants):
            adjusted, fitted_exactly = _leverage_adjusted(q[rows])
            self._clusters.append((q[rows], adjusted, residuals[rows]))
            hidden.append(fitted_exactly)
        self._hidden = np.vstack(hidden) if hidden else q

    def select(self, block: str) -> np.ndarray:
        """Weights that pick out the columns of a block, one row for each."""
        return np.eye(self._width)[self._spans[block]]

    def t_test(self, weights: np.ndarray, withheld: Message | None = None) -> TTest:
        """Test one contrast. `withheld` is the caller's own reason for giving no p, if any."""
        c = weights.reshape(1, -1)
        if not self._estimable(c):
            return TTest(withheld=withheld or Message("confounded"))
        estimate = (c[:, self._kept] @ self._beta).item()
        if reason := withheld or self._reason:
            return TTest(estimate, withheld=reason)
        if self._visible(c) < LEAST_VISIBLE:
            return TTest(estimate, withheld=Message("one_participant"))
        g = self._influence(c)
        se = np.sqrt(self._covariance(g)).item()
        if se <= NEGLIGIBLE * self._spread:
            return TTest(estimate, withheld=Message("no_variance"))
        df = self._eta(g)
        if reason := too_few_df(df):
            return TTest(estimate, withheld=reason)
        return t_test(estimate, se, df)

    def f_test(self, weights: np.ndarray, withheld: Message | None = None) -> FTest:
        """Test several contrasts at once by the approximate Hotelling test, HTZ."""
        if not self._estimable(weights):
            return FTest(withheld=withheld or Message("confounded"))
        if reason := withheld or self._reason:
            return FTest(withheld=reason)
        if self._visible(weights) < LEAST_VISIBLE:
            return FTest(withheld=Message("one_participant"))
        q = len(weights)
        g = self._influence(weights)
        covariance = self._covariance(g)
        variances = np.linalg.eigvalsh(covariance)
        if variances[0] <= max((NEGLIGIBLE * self._spread) ** 2, 1e-12 * variances[-1]):
            return FTest(withheld=Message("singular" if q > 1 else "no_variance"))
        eta = self._eta(g)
        df = eta - q + 1
        if reason := too_few_df(df):
            return FTest(withheld=reason)
        estimates = weights[:, self._kept] @ self._beta
        f = float(df / (eta * q) * estimates @ np.linalg.solve(covariance, estimates))
        return FTest(f, q, df, float(special.fdtrc(q, df, f)))

    def _estimable(self, c: np.ndarray) -> bool:
        """Whether the answer would be the same whichever aliased columns had been dropped."""
        return bool(np.abs(c[:, self._kept] @ self._aliases - c).max() < 1e-6)

    def _rotated(self, c: np.ndarray) -> np.ndarray:
        return linalg.solve_triangular(self._r, c[:, self._kept].T, trans="T")

    def _visible(self, c: np.ndarray) -> float:
        """The least share of variance, in any mix of these contrasts, that residuals reflect.

        If only one participant took some order, the model fits them exactly. They move the
        estimate but leave no residual, and CR2 would give a standard error that is far too small.
        """
        unseen = self._hidden @ np.linalg.qr(self._rotated(c))[0]
        return float(1 - np.linalg.eigvalsh(unseen.T @ unseen)[-1])

    def _influence(self, c: np.ndarray) -> list[np.ndarray]:
        """G: the weight of each residual in each contrast, as (participant, row, contrast)."""
        k = self._rotated(c)
        return [adjusted @ k for _, adjusted, _ in self._clusters]

    def _covariance(self, g: list[np.ndarray]) -> np.ndarray:
        pairs = zip(g, self._clusters, strict=True)
        z = np.vstack([np.einsum("inq,in->iq", gi, e) for gi, (_, _, e) in pairs])
        return z.T @ z

    def _eta(self, g: list[np.ndarray]) -> float:
        """Degrees of freedom of the Wishart distribution that matches the covariance's variance."""
        pairs = zip(g, self._clusters, strict=True)
        h = np.concatenate([qi.mT @ gi for gi, (qi, _, _) in pairs])
        d = np.concatenate([gi.mT @ gi for gi in g])
        values, vectors = np.linalg.eigh((d - h.mT @ h).sum(axis=0))
        root = vectors / np.sqrt(values) @ vectors.T
        h, d = h @ root, root @ d @ root
        hh = h.mT @ h
        total = _phi(d - hh) - _phi(hh)
        n, p, q = h.shape
        for a in range(q):  # One contrast at a time keeps memory at p²q.
            t = (h[:, :, a].T @ h.reshape(n, p * q)).reshape(p, p, q)
            total += (t * (t + t.transpose(1, 0, 2))).sum()
        return float(q * (q + 1) / total)


def centred(x: np.ndarray, participants: np.ndarray) -> np.ndarray:
    """Each column less its participant's mean."""
    counts = np.bincount(participants)
    sums = np.column_stack([np.bincount(participants, column) for column in x.T])
    return x - (sums / counts[:, None])[participants]


def independent_columns(x: np.ndarray, norms: np.ndarray) -> list[int]:
    """From left to right, the columns that add something to those before them."""
    basis = np.zeros(x.T.shape)
    kept: list[int] = []
    for j, column in enumerate(x.T):
        known = basis[: len(kept)]
        for _ in range(2):  # Gram-Schmidt needs a second pass to stay orthogonal.
            column = column - (known @ column) @ known
        norm = np.linalg.norm(column)
        if norm > ALIASED * norms[j]:
            basis[len(kept)] = column / norm
            kept.append(j)
    return kept


def _rows_by_cluster_size(participants: np.ndarray) -> list[np.ndarray]:
    """Row numbers as (participant, row) arrays, so that NumPy can batch equal participants."""
    order = np.argsort(participants, kind="stable")
    sizes = np.bincount(participants)[participants[order]]
    return [order[sizes == size].reshape(-1, size) for size in np.unique(sizes)]


def _leverage_adjusted(q: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(I − QQ')^(−1/2) Q for each participant, and the directions it skips: those of leverage 1."""
    u, s, wt = np.linalg.svd(q, full_matrices=False)
    room = 1 - s**2
    scale = np.where(room > NEGLIGIBLE, s / np.sqrt(np.maximum(room, NEGLIGIBLE)), 0)
    return u * scale[:, None, :] @ wt, wt[room <= NEGLIGIBLE]


def _phi(b: np.ndarray) -> float:
    return float((b * b).sum() + (np.trace(b, axis1=1, axis2=2) ** 2).sum())
