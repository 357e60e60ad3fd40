"""Limits on how often one caller may ask, counted in each process."""

import threading
from collections import OrderedDict

MOST_CALLERS = 50_000


class RateLimit:
    """A token bucket for each key: `burst` requests at once, then `per_second`."""

    def __init__(self, per_second: float, burst: int) -> None:
        self.per_second, self.burst = per_second, burst
        self._buckets: OrderedDict[object, tuple[float, float]] = OrderedDict()
        self._lock = threading.Lock()

    def allows(self, key: object, now: float) -> bool:
        with self._lock:
            tokens, then = self._buckets.pop(key, (self.burst, now))
            tokens = min(self.burst, tokens + max(now - then, 0) * self.per_second)
            self._buckets[key] = (tokens - 1 if tokens >= 1 else tokens, now)
            if len(self._buckets) > MOST_CALLERS:
                self._buckets.popitem(last=False)
        return tokens >= 1
