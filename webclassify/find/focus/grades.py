"""Which links go first, which wait in the tunnel queue, and which are dropped."""

from collections import Counter

from webclassify.find.focus.candidates import Candidate
from webclassify.find.focus.policy import Policy
from webclassify.find.focus.traps import Traps
from webclassify.page.urls import site_of

HIGH_SCORE = 0.85
IRRELEVANT_SCORE = 0.02
LAST = 0.001
NEWS_SCALE = 10  # news with a fair chance goes before all that earlier runs have left

# A link's priority is its score times its grade's scale. 0 drops it.
SCALES = {
    "high": 1.2,
    "ordinary": 1.0,
    "tunnel": 0.9,
    "suspected alias": LAST**3,
    "suspected trap": LAST**3,
    "irrelevant": 0.0,
    "too deep": 0.0,
    "tunnel full": 0.0,
    "trap": 0.0,
}


class Grader:
    def __init__(self, policy: Policy, traps: Traps) -> None:
        self._policy = policy
        self._traps = traps
        self._in_tunnel: Counter[str] = Counter()

    def grade(self, link: Candidate, score: float) -> float:
        """Set the link's grade, and return the scale of its priority."""
        self.forget(link)
        link.grade = self._grade_of(link, score)
        if link.grade == "tunnel":
            self._in_tunnel[_site(link)] += 1
        scale = SCALES[link.grade] or (LAST if self._policy.thorough and link.grade != "trap" else 0.0)
        return scale * NEWS_SCALE if link.news else scale

    def forget(self, link: Candidate) -> None:
        if link.grade == "tunnel":
            site = _site(link)
            self._in_tunnel[site] -= 1
            if not self._in_tunnel[site]:
                del self._in_tunnel[site]

    def _grade_of(self, link: Candidate, score: float) -> str:
        policy = self._policy
        if self._traps.is_suspect(link.host, link.shape):
            return "trap" if self._traps.is_trap(link.host, link.shape) else "suspected trap"
        if link.twin is not None:
            return "suspected alias"
        if "grades" in policy.parts:
            if score >= HIGH_SCORE:
                return "high"
            if link.unwanted and score < IRRELEVANT_SCORE:
                return "irrelevant"
        if not link.misses:
            return "ordinary"
        if link.misses > policy.tunnel_depth or "tunnel" not in policy.parts:
            return "too deep"
        return "tunnel" if self._in_tunnel[_site(link)] < policy.tunnel_width else "tunnel full"


def _site(link: Candidate) -> str:
    return site_of("//" + link.host)
