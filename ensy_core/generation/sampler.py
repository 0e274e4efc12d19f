"""From logits to the chances that are drawn from. The rules and their order are those of Transformers."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

import numpy as np

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError, listed
from ensy_core.generation.passage import check_range
from ensy_core.models.handle import Model

if TYPE_CHECKING:
    from torch import Tensor

HOTTEST, COLDEST = 2.0, 1e-30  # the coldest keeps a division within float32
MOST_K, PENALTIES = 1_000_000, (0.1, 10.0)
CUTS = ("top_k", "top_p", "min_p")
_USUAL_K = 50  # Transformers' own, where a model samples and names none


class Rules(TypedDict, total=False):
    """What a function takes besides the temperature."""

    top_k: int
    top_p: float
    min_p: float
    repetition_penalty: float
    generation_config: bool


@dataclass(frozen=True)
class Sampler:
    """The penalty comes first, then the temperature, then the three cuts. All are off by default."""

    temperature: float = 1.0
    top_k: int = 0
    top_p: float = 1.0
    min_p: float = 0.0
    repetition_penalty: float = 1.0

    def __post_init__(self) -> None:
        check_range("temperature", self.temperature, 0.0, HOTTEST)
        check_range("top_k", self.top_k, 0, MOST_K)
        check_range("top_p", self.top_p, 0.0, 1.0)
        check_range("min_p", self.min_p, 0.0, 1.0)
        check_range("repetition_penalty", self.repetition_penalty, *PENALTIES)

    @property
    def rules(self) -> dict[str, float]:
        """Those in use, besides the temperature."""
        off = asdict(Sampler(self.temperature))
        return {name: value for name, value in asdict(self).items() if value != off[name]}

    @property
    def notes(self) -> list[str]:
        named = ", ".join(f"{name} {value:g}" for name, value in self.rules.items())
        return [f"The sampler has {named}, so it draws by other chances than the model's."] * bool(named)

    def both(self, logits: Tensor, padding_ids: Tensor, seen: Ints) -> tuple[Tensor, Tensor]:
        """[n, rows] each: the model's probabilities at this temperature, and the sampler's.

        `seen` [n, any] holds the tokens that came before each row.
        """
        model = softmax(logits, self.temperature, padding_ids)
        if not self.rules:
            return model, model
        uncut = model if self.repetition_penalty == 1 else self.uncut(logits, padding_ids, seen)
        floors = uncut.new_tensor([self.floors(row)[-1] for row in uncut.cpu().numpy()])
        kept = uncut.clone().ge_(floors[:, None]).mul_(uncut)
        return model, kept.div_(kept.sum(dim=1, keepdim=True))

    def uncut(self, logits: Tensor, padding_ids: Tensor, seen: Ints) -> Tensor:
        return softmax(penalised(logits, seen, self.repetition_penalty), self.temperature, padding_ids)

    def floors(self, chances: Floats) -> list[float]:
        """After each of the three cuts, the least chance that survives. Ties survive together."""
        by_k = by_p = 0.0
        if 0 < self.top_k < len(chances):
            by_k = float(np.partition(chances, -self.top_k)[-self.top_k])
            chances = chances[chances >= by_k]
        if self.top_p < 1:
            total = float(chances.sum())
            # The others could not add up to what is cut, so they need no sorting.
            likely = np.sort(chances.compress(chances >= 0.99 * (1 - self.top_p) * total / len(chances)))[
                ::-1
            ]
            last = int(np.cumsum(likely, dtype=float).searchsorted(self.top_p * total))
            by_p = float(likely[min(last, len(likely) - 1)])
        return [by_k, by_p := max(by_k, by_p), max(by_p, self.min_p and self.min_p * float(chances.max()))]


def sampler_for(model: Model, temperature: float, **rules: Unpack[Rules]) -> Sampler:
    """With `generation_config`, what Transformers' `generate` would use: greedy, unless the model samples."""
    given: dict[str, Any] = dict(rules)
    takes_own = given.pop("generation_config", False)
    if not takes_own:
        return Sampler(temperature, **given)
    if unused := [*["temperature"] * (temperature != 1), *Sampler(**given).rules]:
        raise EnsyError(f"{listed(unused)} would have no effect with generation_config.")
    own = {name: value for name, value in model.generation_config.items() if value is not None}
    chosen: dict[str, Any] = {"top_k": _USUAL_K} | own if own.get("do_sample") else {"temperature": 0.0}
    chosen["repetition_penalty"] = own.get("repetition_penalty", 1.0)
    return Sampler(**{name: chosen[name] for name in asdict(Sampler()) if name in chosen})


def softmax(logits: Tensor, temperature: float, padding_ids: Tensor) -> Tensor:
    """Whole distributions. `padding_ids` keep their share of the normaliser, and are then zeroed."""
    import torch

    if temperature == 0:
        best = logits.index_fill(1, padding_ids, -torch.inf).argmax(dim=1, keepdim=True)
        return torch.zeros_like(logits).scatter_(1, best, 1)
    if temperature != 1:  # the subtraction keeps the smallest temperatures from overflowing
        logits = (logits - logits.amax(dim=1, keepdim=True)).div_(max(temperature, COLDEST))
    return logits.softmax(dim=1).index_fill_(1, padding_ids, 0)


def penalised(logits: Tensor, seen: Ints, penalty: float) -> Tensor:
    """A seen token's logit is divided by the penalty, or multiplied if negative (Keskar et al. 2019)."""
    import torch

    ids = torch.from_numpy(seen.astype(np.int64)).to(logits.device)
    before = logits.gather(1, ids)
    return logits.scatter(1, ids, torch.where(before < 0, before * penalty, before / penalty))


def entropy(chances: Tensor) -> Tensor:
    """Of each row, in bits."""
    import torch

    return torch.special.entr(chances).sum(dim=-1) / np.log(2)
