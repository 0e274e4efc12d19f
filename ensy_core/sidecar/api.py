"""The HTTP API. Every task gets a route that answers in JSON and one that the app polls."""

import asyncio
import json
import uuid
from collections.abc import Awaitable, Callable
from dataclasses import asdict, replace
from functools import partial
from importlib.metadata import version
from typing import Annotated, Any

from fastapi import Body, FastAPI, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from starlette.exceptions import HTTPException

from ensy_core import tasks
from ensy_core.base import memory, store
from ensy_core.base.errors import EnsyError, TemporaryError, complaint
from ensy_core.base.packing import unpack
from ensy_core.files import Upload
from ensy_core.files.kept import keep, keep_texts
from ensy_core.files.texts import read_texts
from ensy_core.geometry.quality import TABLE_K
from ensy_core.sidecar.guard import Guard
from ensy_core.sidecar.jobs import Jobs, QueuedJob, Work
from ensy_core.sidecar.reference import reference
from ensy_core.sidecar.status import HEADER, Status
from ensy_core.spaces.projection import MOST_K
from ensy_core.spaces.space import Space, make_space
from ensy_core.tasks import results
from ensy_core.tasks.projections.project import ProjectRequest
from ensy_core.tasks.task import Task

Reply = tuple[Status, bytes]  # the bytes are a result, or empty if there is no news
Seconds = Annotated[float, Query(ge=0, le=600, description="How long to wait for the result.")]


def create_app(token: str | None = None, jobs: Jobs | None = None) -> FastAPI:
    app = FastAPI(title="ENSy", version=version("ensy"), docs_url=None, redoc_url=None)
    app.state.jobs = Jobs() if jobs is None else jobs
    app.state.uploading = asyncio.Lock()
    app.add_middleware(Guard, token=token)
    app.exception_handler(EnsyError)(lambda _, error: _refusal(str(error)))
    app.exception_handler(TemporaryError)(lambda _, error: _refusal(str(error), temporary=True))
    app.exception_handler(RequestValidationError)(lambda _, error: _refusal(complaint(error.errors())))
    app.exception_handler(HTTPException)(  # 400 is for a body that cannot be decoded
        lambda _, error: _refusal(f"{error.detail}.", 422 if error.status_code == 400 else error.status_code)
    )
    app.get("/docs", include_in_schema=False)(lambda: HTMLResponse(reference(app.openapi())))
    app.get("/api/health")(health)
    app.get("/api/projection/{model:path}/{engine}")(projection)
    app.put("/api/spaces", include_in_schema=False)(keep_space)
    app.put("/api/texts")(upload_texts)
    app.delete("/api/uploads", include_in_schema=False)(store.forget)
    app.delete("/api/jobs", include_in_schema=False)(leave)
    app.post("/api/room", include_in_schema=False)(room)
    for name in tasks.names():
        _add_routes(app, name, tasks.load(name))
    return app


def _refusal(sentence: str, status: int = 422, **more: bool) -> Response:
    return Response(json.dumps({"error": sentence, **more}), status, media_type="application/json")


async def health(http: Request) -> dict[str, Any]:
    """Whether the sidecar is up, and how busy it is."""
    jobs = http.app.state.jobs
    return {"status": "ok", "version": http.app.version, "jobs": len(jobs), "jobs_started": jobs.started}


async def projection(
    http: Request,
    model: str,
    engine: str,
    k: Annotated[int, Query(ge=1, le=MOST_K, description="The K of the neighbour lists.")] = TABLE_K,
    wait: Seconds = 120,
) -> JSONResponse:
    """The lexicon under the frozen protocol. While `status` is `LOADING`, ask again."""
    task = ProjectRequest(model=model, engine=engine)
    status, data = await _follow(http, task, uuid.uuid4().hex, wait, lease=60)
    status.raise_error()
    if not status.done:
        where = {"stage": status.stage, "fraction": status.fraction, "ahead": status.ahead}
        return JSONResponse({"status": "LOADING", "progress": where, "meta": {}, "nodes": [], "metrics": {}})
    return await run_in_threadpool(lambda: JSONResponse(task.as_json(unpack(data, task.result), k)))


async def leave(http: Request, ticket: Annotated[list[str], Query()]) -> None:
    for each in ticket:
        http.app.state.jobs.withdraw(each)


def room(size: Annotated[int, Query(ge=0)]) -> None:
    if not memory.fits(size):
        raise TemporaryError(
            "The server is short of memory just now. Try again in a minute, or with a smaller file."
        )


async def keep_space(http: Request) -> dict[str, str]:
    def store(data: bytes) -> str:
        try:
            sent = unpack(data, Space)
            sent.row_table.arrow.validate(full=True)
        except Exception as error:
            raise EnsyError("The body is not a packed space.") from error
        rest = {name: getattr(sent, name) for name in ("token_ids", "layouts", "notes")}
        return keep(
            make_space(
                sent.row_table.arrow[0],
                sent.vectors,
                sent.origin,
                columns=sent.row_table.typed(),
                in_place=True,
                **rest,
            )
        )

    return await _upload(http, store)


async def upload_texts(
    http: Request,
    name: Annotated[str, Query(max_length=200, description="The file's name. Its ending tells its kind.")],
    text: Annotated[str | None, Query(description="The column of texts; else the wordiest.")] = None,
    title: Annotated[
        str | None, Query(max_length=200, description="What to call them; else the name.")
    ] = None,
) -> dict[str, str]:
    """Keep the body, which is a table, lines of text or a zip of text files. Requests can then name it."""

    def store(data: bytes) -> str:
        texts = read_texts(Upload(name, data), text)
        return keep_texts(replace(texts, name=title, notes=[]) if title else texts)

    return await _upload(http, store)


async def _upload(http: Request, store: Callable[[bytes], str]) -> dict[str, str]:
    async with http.app.state.uploading:  # so that one body at a time is in memory
        data, key = await http.body(), uuid.uuid4().hex
        name = await _whole(http, lambda ticket: _watch(http, key, ticket, lambda _: store(data).encode(), 1))
    return {"name": name.decode()}


def _add_routes(app: FastAPI, name: str, kind: Any) -> None:
    @app.post(f"/api/{name}", summary=tasks.summary(name).splitlines()[0], name=name)
    async def answer(http: Request, request: Annotated[kind | None, Body()] = None) -> Response:
        task = request or kind()
        data = await _whole(http, lambda ticket: _follow(http, task, ticket, 1))
        body = await run_in_threadpool(lambda: task.json_bytes(unpack(data, task.result)))
        return Response(body, media_type="application/json")

    @app.post(f"/api/jobs/{name}", include_in_schema=False)
    async def poll(
        http: Request, request: kind, ticket: str, wait: Seconds = 0, seen: int | None = None
    ) -> Response:
        status, data = await _follow(http, request, ticket, wait, seen=seen)
        return Response(data, headers={HEADER: json.dumps(asdict(status))})


async def _whole(http: Request, ask: Callable[[str], Awaitable[Reply]]) -> bytes:
    """Ask, with one ticket, until the job is done. Hanging up drops it."""
    ticket = uuid.uuid4().hex
    try:
        while not (reply := await ask(ticket))[0].done:
            if await http.is_disconnected():
                raise HTTPException(499, "The caller hung up")
    finally:
        http.app.state.jobs.leave(ticket)
    reply[0].raise_error()
    return reply[1]


async def _follow(
    http: Request, task: Task[Any], ticket: str, wait: float, *, seen: int | None = None, lease: float = 0
) -> Reply:
    """The stored result, or else the state of its job."""
    key = await run_in_threadpool(task.key)
    if not http.app.state.jobs.find(key) and (data := await run_in_threadpool(results.lookup, task, key)):
        return Status(done=True), data

    def work(job: QueuedJob) -> bytes:
        if data := results.lookup(task, key):  # another job may have ended since
            return data
        task.check(job.progress)
        job.enter(task.lane)
        return results.produce(task, key, job.progress, job.publish)

    return await _watch(http, key, ticket, work, wait, seen, lease)


async def _watch(
    http: Request, key: str, ticket: str, work: Work, wait: float, seen: int | None = None, lease: float = 0
) -> Reply:
    """Join the job until it ends, has a partial result other than step `seen`, or `wait` is over."""
    jobs: Jobs = http.app.state.jobs
    job, news = jobs.join(key, ticket, work, "quick", lease=wait + lease + 5), asyncio.Event()
    job.listeners.add(listener := partial(asyncio.get_running_loop().call_soon_threadsafe, news.set))
    try:
        async with asyncio.timeout(wait):
            while job.live and (seen is None or job.step in (0, seen)):
                await news.wait()
                news.clear()
    except TimeoutError:
        pass
    finally:
        job.listeners.remove(listener)
    status, data = jobs.look(job)
    if status.done:
        jobs.leave(ticket)
    return status, (data if status.done or seen not in (None, status.step) else None) or b""
