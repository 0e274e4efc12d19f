"""Ask the sidecar for results. Progress, the place in the queue and errors are handled here, once."""

import threading
import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from html import escape
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st

from ensy_core.base.errors import EnsyError, TemporaryError
from ensy_core.base.result import Result
from ensy_core.sidecar.client import Client, Unreachable, connect
from ensy_core.sidecar.status import Status
from ensy_core.tasks.task import Task
from ensy_core.ui.address.current import Halt
from ensy_core.ui.holding import Held
from ensy_core.ui.refusals import REFUSED, refuse

PATIENCE = 0.3  # seconds: an answer this quick never shows a progress bar
_MOST_CRASHES = 3

# Whole results that some visitor has on screen, so that thirty who ask for the same hold one copy.
_on_screen: WeakValueDictionary[tuple[str, str], Held[Any]] = WeakValueDictionary()


_client = st.cache_resource(validate=lambda client: client.alive, show_spinner=False)(connect)


def sidecar() -> Client:
    """A plain function, so that a download that calls it can go to disk."""
    return _client()


@dataclass(eq=False)
class Answer[R: Result]:
    """What is known so far about one request."""

    request: Task[R]
    ticket: str  # for this request alone, so that a late poll cannot disturb its successor
    held: Held[R] | None = None  # partial until `status.done`
    status: Status = field(default_factory=lambda: Status(False, "Starting", 0))
    error: str | None = None
    temporary: bool = False  # trying again may help
    crashes: set[int] = field(default_factory=set)  # the sidecars that ended while it waited
    _polling: threading.Lock = field(default_factory=threading.Lock)  # a rerun does not wait for the last

    @property
    def result(self) -> R | None:
        return self.held.get() if self.held else None

    @property
    def pending(self) -> bool:
        return not self.status.done and not self.error

    @property
    def message(self) -> str:
        ahead = self.status.ahead
        return self.error or (f"In the queue, behind {ahead}" if ahead else self.status.stage)

    def poll(self, wait: float) -> None:
        if self.pending and self._polling.acquire(blocking=False):
            try:
                self._poll(wait)
            finally:
                self._polling.release()

    def _poll(self, wait: float) -> None:
        name = (self.request.name(), self.request.model_dump_json())
        if shared := _on_screen.get(name):
            self.held, self.status = shared, Status(done=True)
            return
        try:
            client = sidecar()
            status, news = client.poll(self.request, self.ticket, wait, self.status.step)
        except Unreachable as error:
            self.status = Status(False, f"{error} Trying again…", 0)
            self.crashes |= {client.child.pid} if client.child else set()
            if len(self.crashes) >= _MOST_CRASHES:  # this job may be the cause, and others share the sidecar
                self.temporary = True
                self.error = (
                    "The compute process keeps stopping, perhaps out of memory. Choose a smaller job."
                )
        except EnsyError as error:
            self.temporary = isinstance(error, TemporaryError)
            self.held, self.error = None, str(error)  # what came before a failure is not the answer
        else:
            self.held = self.held if news is None else Held(news)
            self.status = status  # last, so that no other run finds it done with a partial result
            if status.done and self.held and self.request.cached:
                _on_screen[name] = self.held


def wait_for[R: Result](
    request: Task[R], slot: str = "main", mend: Callable[[], None] | None = None, patience: float = PATIENCE
) -> R:
    """The page's main result, or its latest partial one. The page reruns by itself as more arrives.

    Until there is one, this returns the slot's previous result and dims the pictures, or halts the page if
    there was none. So write captions from the result, not from the controls. A refusal halts the page too,
    and `mend` may draw more ways out of it.
    """
    (answer,) = _answers([request], slot, patience)
    shown = _memory().setdefault("shown", {})
    with st.container(key=f"ensy-over-{slot}"):
        _report(answer, slot, "ensy-partial" if answer.held else "ensy-stale", mend)
        if answer.error:
            st.html(REFUSED)
            shown.clear()
            raise Halt
    if answer.held:
        shown[slot] = answer.held
    if answer.pending:
        hold_exports()
    if slot not in shown or not isinstance(result := shown[slot].get(), request.result):
        raise Halt
    return result  # type: ignore[return-value]


def dim() -> None:
    """The picture is not the one that the controls ask for."""
    st.html('<i class="ensy-stale"></i>')
    hold_exports()


def hold_exports(held: bool = True) -> None:
    _memory()["unfinished"] = held


def hold_news(held: bool = True) -> None:
    """For a dialog that is being filled in. Streamlit takes it down during each run of the page."""
    _memory()["held"] = held


def is_finished() -> bool:
    """Whether this run's picture is whole, and is the one that the view asks for."""
    return not _memory().get("unfinished")


def ask[R: Result](request: Task[R], slot: str) -> Answer[R]:
    """A side result. Its progress or error shows in place, and the page goes on without it."""
    (answer,) = _answers([request], slot)
    if not answer.status.done:
        with st.container():
            _report(answer, slot, "")
    return answer


def ask_all[R: Result](requests: Sequence[Task[R]], slot: str) -> list[Answer[R]]:
    """Several results, with hidden progress: the page reruns whenever one has news, a new stage included."""
    answers = _answers(requests, slot)
    with st.container(key=f"ensy-unseen-{slot}"):
        if any(answer.pending for answer in answers):
            _watch(answers, None, [])
    return answers


def is_current[R: Result](request: Task[R]) -> bool:
    """Whether what `wait_for` returned belongs to this request, and is not the dimmed one before it."""
    return any(a.request == request and a.held for slot in _memory()["answers"].values() for a in slot)


def asked_in(slot: str) -> Task[Any] | None:
    """The request that this place on the page last had."""
    return next((answer.request for answer in _memory().get("answers", {}).get(slot, ())), None)


def held_results() -> list[Held[Any]]:
    """All that this page was drawn from."""
    answers = (answer for slot in _memory().get("answers", {}).values() for answer in slot)
    return [*_memory().get("shown", {}).values(), *(answer.held for answer in answers if answer.held)]


def forget_results() -> None:
    slots = st.session_state.pop("results", {}).get("answers", {})
    _leave([answer.ticket for answers in slots.values() for answer in answers if answer.pending])


def _leave(tickets: list[str]) -> None:
    if tickets:
        sidecar().leave(tickets)


def _memory() -> dict[str, Any]:
    return st.session_state.setdefault("results", {})


def _answers[R: Result](
    requests: Sequence[Task[R]], slot: str, patience: float = PATIENCE
) -> list[Answer[R]]:
    """A new request drops the job of its predecessor."""
    visitor = st.session_state.setdefault("visitor", uuid.uuid4().hex)
    slots = _memory().setdefault("answers", {})
    known = slots.get(slot, [])
    slots[slot] = answers = [
        next((old for old in known if old.request == request), None)
        or Answer(request, f"{visitor}:{uuid.uuid4().hex}")
        for request in requests
    ]
    _leave([old.ticket for old in known if old.pending and old not in answers])
    _poll([answer for answer in answers if answer not in known], patience)
    return answers


def _poll[R: Result](answers: list[Answer[R]], patience: float = PATIENCE) -> None:
    # Far back in the queue, ask less often: a class's polling would take the cores from its jobs.
    ahead = min((answer.status.ahead for answer in answers if answer.pending), default=0)
    deadline = time.monotonic() + patience * min(1 + ahead, 5)
    for answer in answers:
        answer.poll(max(0, deadline - time.monotonic()))


def _report[R: Result](
    answer: Answer[R], slot: str, style: str, mend: Callable[[], None] | None = None
) -> None:
    if answer.error:
        refuse(
            answer.error,
            partial(_memory()["answers"].pop, slot, None) if answer.temporary else None,
            slot,
            mend,
        )
    elif answer.pending:
        _watch([answer], style, [])


@st.fragment(run_every=PATIENCE / 2)  # sooner than a poll ends, so that one is always waiting
def _watch[R: Result](answers: list[Answer[R]], style: str | None, drawn: list[Any]) -> None:
    """Polls, which also keeps the jobs alive. The first call is part of the page's run, so it only draws."""

    def news() -> list[Any]:
        return [(a.pending, a.status.step, style is None and a.message) for a in answers]

    if drawn:
        _poll(answers)
        changed = news() != drawn or not any(answer.pending for answer in answers)
        if changed and not _memory().get("held"):
            st.rerun()
    else:
        drawn[:] = news()
    if first := next((answer for answer in answers if answer.pending), None):
        done = f"{first.status.fraction:.0%}"
        st.html(
            f'<div class="ensy-progress {style or ""}" role="status"><div>'
            f"<span>{escape(first.message)}</span><span>{done}</span></div>"
            f'<i style="--done: {done}"></i></div>'
        )
