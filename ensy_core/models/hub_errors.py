"""Calls to the hub: waited out where it is busy, and put into words where they fail."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ensy_core.base.errors import EnsyError, TemporaryError
from ensy_core.base.job import running
from ensy_core.models.menu import MENU, title_of

_BUSY = (429, 500, 502, 503, 504)


class Offline(TemporaryError):
    """The hub gave no answer at all, or `HF_HUB_OFFLINE` forbids asking it."""


@contextmanager
def asking(name: str) -> Iterator[None]:
    """Around a call of the hub client. Its failures become a sentence that says what to do."""
    from huggingface_hub import errors
    from huggingface_hub.errors import HTTPError  # type: ignore[attr-defined]

    try:
        with running.get().waiting():
            yield
    except errors.HFValidationError as error:
        raise EnsyError(
            f"“{name}” is not a model name. Use {', '.join(MENU)} or a hub id such as "
            "FacebookAI/roberta-base. Folders work from Python and the command line."
        ) from error
    except (HTTPError, errors.RevisionResolutionError, OSError) as error:
        raise _diagnosis(name, error) from error
    except RuntimeError as error:  # all that Xet raises
        reason = " ".join(str(error).split())[:200].rstrip(".")
        raise TemporaryError(
            f"The download of {title_of(name)} failed: {reason}. Check the connection and the free space, "
            "and try again."
        ) from error


def patiently[T](name: str, ask: Callable[[], T]) -> T:
    """The hub client retries only some calls. For the others its back-off waits, and then we ask again."""
    from huggingface_hub.utils import http_stream_backoff  # type: ignore[attr-defined]

    with asking(name):
        try:
            return ask()
        except Exception as error:
            if (refusal := _refusal(error)) is None or refusal.response.status_code not in _BUSY:
                raise
            sent = refusal.response.request
        with http_stream_backoff(sent.method, str(sent.url), headers=sent.headers, follow_redirects=False):
            pass  # the hub answers again
        return ask()


def _refusal(error: BaseException | None) -> Any:
    """The hub's own answer behind this error, if it gave one."""
    from huggingface_hub import errors

    while error and not isinstance(error, errors.HfHubHTTPError):
        error = error.__cause__
    return error


def _diagnosis(name: str, error: BaseException) -> EnsyError:
    from huggingface_hub import errors

    title, hub_id, refusal = title_of(name), MENU[name].hub_id if name in MENU else name, _refusal(error)
    status = refusal.response.status_code if refusal else None
    if isinstance(refusal, errors.RepositoryNotFoundError) and not isinstance(refusal, errors.GatedRepoError):
        status = 404  # the hub answers 401 for a name that it does not know
    if isinstance(refusal, errors.RevisionNotFoundError):
        source, _, revision = name.partition("@")
        return EnsyError(
            f"{title_of(source)} has no revision “{revision}”. Name a branch, a tag or a commit."
        )
    if status == 404:
        return EnsyError(f"The hub has no “{hub_id}”. Check the spelling; if it is private, set HF_TOKEN.")
    if status in (401, 403):
        return EnsyError(
            f"The hub refused access to {title}. If it is gated, accept its licence at "
            f"huggingface.co/{hub_id}, set HF_TOKEN and start ENSy again."
        )
    if isinstance(error, OSError) and error.filename:
        return TemporaryError(
            f"{title} could not be saved: {error.strerror}. Free some space, or set HF_HOME elsewhere."
        )
    if status:
        return TemporaryError(
            f"{title} is not on this machine, and the hub answered {status}. Try again later."
        )
    return Offline(
        f"{title} is not on this machine, and the hub could not be reached. "
        "Check the connection and try again."
    )
