"""A swarm's particles gathered into the bands of a Sankey diagram."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ensy_core.base.arrays import Floats, Ints
from ensy_core.models.vocabulary import Vocabulary

ENDED, OTHER = -1, -2  # in place of a token id
_FOLLOWERS = 8


@dataclass(frozen=True)
class Band:
    token: int  # an id, OTHER or ENDED
    count: int  # particles
    probability: float  # the mean over the living particles' whole distributions; 0 for ENDED
    path: str  # the commonest text that reaches this token
    path_count: int
    follows: list[tuple[int, int]]  # what its particles drew next, and how many did


@dataclass(frozen=True)
class Column:
    living: int  # particles that drew a token here
    bands: list[Band]  # likeliest first, then OTHER, then ENDED if any has
    rows: Ints  # [particles]: the band that each is in


def column(tokens: Ints, step: int, total: Floats, rows: int, pinned: Ints, vocabulary: Vocabulary) -> Column:
    """`total` sums the living particles' distributions. The `pinned` tokens get a band however unlikely."""
    here = tokens[:, step]
    living = int((here != ENDED).sum())
    likeliest = np.argpartition(-total, min(rows, len(total) - 1))[:rows]
    named = np.union1d(likeliest[total[likeliest] > 0], pinned if living else pinned[:0])
    shares = dict(sorted(((int(id), float(total[id])) for id in named), key=lambda pair: -pair[1]))
    shares[OTHER] = max(0, 1 - sum(shares.values())) if living else 0
    if living < len(here):
        shares[ENDED] = 0
    kinds = np.where(np.isin(here, [*named, ENDED]), here, OTHER)
    bands = [_band(token, share, tokens[kinds == token], step, vocabulary) for token, share in shares.items()]
    return Column(living, bands, (kinds[:, None] == list(shares)).argmax(axis=1).astype(np.uint8))


def _band(token: int, probability: float, paths: Ints, step: int, vocabulary: Vocabulary) -> Band:
    reaching = Counter(map(tuple, paths[:, : step + 1].tolist()) if token >= 0 else ())
    path, path_count = reaching.most_common(1)[0] if reaching else ((), 0)
    after = paths[:, step + 1 : step + 2].ravel()
    follows = Counter(after[after != ENDED].tolist()).most_common(_FOLLOWERS)
    return Band(token, len(paths), probability, vocabulary.decode(path), path_count, follows)
