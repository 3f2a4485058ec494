"""`social_opportunity`: two people with acquaintances in common and no link of their own."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

from elephas_dagster.inference.support import inference, tier_for
from elephas_dagster.model.rows import Inference

MOST_EACH = 3
# Someone who knows more people than this is no reason for any two of them to meet, so is not searched through.
HUB = 150


def opportunities(
    acquainted: Iterable[tuple[str, str]], linked: Collection[tuple[str, str]], names: Mapping[str, str], least: int
) -> Iterator[Inference]:
    """Find people worth introducing. `linked` has the pairs that need no introduction, in either order."""
    circles: dict[str, set[str]] = defaultdict(set)
    for a, b in acquainted:
        circles[a].add(b)
        circles[b].add(a)
    ranked = []
    for a, circle in circles.items():
        if len(circle) < least:
            continue
        near = [friend for friend in circle if len(circles[friend]) <= HUB]
        reached = Counter([b for friend in near for b in circles[friend] if b > a])
        enough, found = least - min(len(circle) - len(near), least - 1, 1), []
        for b in [b for b, count in reached.items() if count >= enough and b not in circle]:
            if len(common := circle & circles[b]) >= least and (a, b) not in linked and (b, a) not in linked:
                # A friend with few other friends says more (the Adamic-Adar index).
                weight = math.fsum([1 / math.log(len(circles[friend])) for friend in common])
                first, second = sorted([(names[a], a), (names[b], b)])
                found.append((-round(weight, 6), first, second, common))
        ranked += sorted(found)[: 4 * MOST_EACH]
    offered: Counter[str] = Counter()
    for weight, (name_a, a), (name_b, b), common in sorted(ranked):
        if offered[a] < MOST_EACH and offered[b] < MOST_EACH:
            offered.update((a, b))
            friends = sorted(names[friend] for friend in common)
            listed = ", ".join(friends[:5]) + (f" and {len(friends) - 5} more" if len(friends) > 5 else "")
            text = f"{name_a} and {name_b} have no link, but both know {listed}."
            pair, tier = sorted((a, b)), tier_for(len(common), least)
            yield inference("social_opportunity", pair, tier, text, pair, sorted(common), {"rank": -weight})
