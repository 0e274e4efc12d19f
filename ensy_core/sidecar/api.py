"""The HTTP API. Every task gets a route that answers in JSON and one that the app polls."""

import asyncio
import json
import time
import uuid
from dataclasses import asdict
from importlib.metadata import version
from typing import Annotated, Any

from fastapi import Body, FastAPI, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse

from ensy_core import tasks
from ensy_core.base import memory
from ensy_core.base.errors import EnsyError
from ensy_core.base.packing import plain, unpack
from ensy_core.files.sources import keep
from ensy_core.sidecar.guard import Guard
from ensy_core.sidecar.jobs import Jobs
from ensy_core.sidecar.reference import reference
from ensy_core.sidecar.status import HEADER, Status
from ensy_core.spaces.projection import MOST_K
from ensy_core.spaces.space import Space, make_space
from ensy_core.tasks import results
from ensy_core.tasks.projections.project import TABLE_K, ProjectRequest
from ensy_core.tasks.task import Task, complaint

Seconds = Annotated[float, Query(ge=0, le=600, description="How long to wait for the result.")]


def create_app(token: str | None = None, jobs: Jobs | None = None) -> FastAPI:
    app = FastAPI(title="ENSy", version=version("ensy"), docs_url=None, redoc_url=None)
    app.state.jobs = Jobs() if jobs is None else jobs
    app.add_middleware(Guard, token=token)
    app.add_exception_handler(EnsyError, lambda _, error: JSONResponse({"error": str(error)}, 422))
    app.exception_handler(RequestValidationError)(
        lambda _, error: JSONResponse({"error": complaint(error.errors())}, 422)
    )
    app.get("/docs", include_in_schema=False)(lambda: HTMLResponse(reference(app.openapi())))
    app.get("/api/health")(health)
    app.get("/api/projection/{model:path}/{engine}")(projection)
    app.put("/api/spaces", include_in_schema=False)(keep_space)
    app.delete("/api/jobs", include_in_schema=False)(leave)
    app.post("/api/room", include_in_schema=False)(room)
    for name in tasks.names():
        _add_routes(app, name, tasks.load(name))
    return app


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
    status, data = await _follow(http, task, f"{model}/{engine}", wait, lease=60)
    if status.error:
        raise EnsyError(status.error)
    if not status.done:
        where = {"stage": status.stage, "fraction": status.fraction, "ahead": status.ahead}
        return JSONResponse({"status": "LOADING", "progress": where, "meta": {}, "nodes": [], "metrics": {}})
    return await run_in_threadpool(lambda: JSONResponse(task.as_json(unpack(data, task.result), k)))


async def leave(http: Request, ticket: Annotated[list[str], Query()]) -> None:
    for each in ticket:
        http.app.state.jobs.leave(each)


def room(size: Annotated[int, Query(ge=0)]) -> None:
    if not memory.fits(size):
        raise EnsyError(
            "The server is short of memory just now. Try again in a minute, or with a smaller file."
        )


async def keep_space(http: Request) -> dict[str, str]:
    def store(data: bytes) -> str:
        try:
            sent = unpack(data, Space)
        except Exception as error:
            raise EnsyError("The body is not a packed space.") from error
        return keep(make_space(**plain(sent)))

    return {"name": await run_in_threadpool(store, await http.body())}


def _add_routes(app: FastAPI, name: str, kind: Any) -> None:
    @app.post(f"/api/{name}", summary=tasks.summary(name).splitlines()[0], name=name)
    async def answer(http: Request, request: Annotated[kind | None, Body()] = None) -> Response:
        task = request or kind()
        ticket = uuid.uuid4().hex
        try:
            while not (reply := await _follow(http, task, ticket, 1))[0].done:
                if await http.is_disconnected():
                    return Response(status_code=499)
        finally:
            http.app.state.jobs.leave(ticket)
        if reply[0].error:
            raise EnsyError(reply[0].error)
        body = await run_in_threadpool(lambda: task.json_bytes(unpack(reply[1], task.result)))
        return Response(body, media_type="application/json")

    @app.post(f"/api/jobs/{name}", include_in_schema=False)
    async def poll(http: Request, request: kind, ticket: str, wait: Seconds = 0, seen: int = 0) -> Response:
        status, data = await _follow(http, request, ticket, wait, seen=seen)
        news = data if status.done or status.step != seen else b""
        return Response(news, headers={HEADER: json.dumps(asdict(status))})


async def _follow(
    http: Request, task: Task[Any], ticket: str, wait: float, *, seen: int | None = None, lease: float = 0
) -> tuple[Status, bytes]:
    """The stored result; else join the job until it ends, has passed step `seen`, or `wait` is over."""
    jobs: Jobs = http.app.state.jobs
    key = await run_in_threadpool(task.key)
    if jobs.find(key) is None and (data := await run_in_threadpool(results.lookup, task, key)):
        jobs.leave(ticket)
        return Status(done=True), data

    def work(progress: Any) -> Any:
        return iter([found]) if (found := results.lookup(task, key)) else results.produce(task, key, progress)

    job = jobs.join(key, ticket, work, heavy=task.heavy, lease=wait + lease + 5)
    deadline = time.monotonic() + wait
    while not job.done and seen in (None, job.step) and time.monotonic() < deadline:
        await asyncio.sleep(0.005)
    status = jobs.status(job)
    if status.done:
        jobs.leave(ticket)
    return status, job.data
