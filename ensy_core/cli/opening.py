"""`ensy open`: put a file among the uploads, and say where the app shows it."""

import secrets
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlencode

from ensy_core.base import settings, shelf
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress
from ensy_core.files import read_vectors
from ensy_core.files.kept import keep, keep_texts
from ensy_core.files.texts import holds_texts, read_texts
from ensy_core.sidecar.client import connect
from ensy_core.spaces.embedding import embedded, encoder_for
from ensy_core.ui.own.openings import opening_of, texts_item, vectors_item


def address_for(
    path: Path,
    progress: Progress,
    *,
    text: str | None,
    label: str | None,
    vectors: str | None,
    classes: str | None,
    layout: str | None,
    model: str | None,
    scheduler: str | None,
) -> tuple[str, list[str]]:
    """The query of its page, and what was read."""
    remote = connect() if settings.sidecar_url() else None
    for_texts, for_vectors = text or model or scheduler, label or vectors or layout
    if for_texts and for_vectors:
        raise EnsyError(
            "--text, --model and --scheduler are for texts; --label, --vectors and --layout for vectors."
        )
    if for_vectors or not (for_texts or holds_texts(path)):
        space = read_vectors(
            path, label=label, vectors=vectors, classes=classes, layout=layout, progress=progress
        )
    else:
        texts = read_texts(path, text, classes, progress)
        encoder = encoder_for(model or texts.usual_encoder())
        if not (scheduler or encoder.repo.folder or encoder.name != encoder.repo.name):
            item = _shelved(
                texts_item(texts, (remote.keep_texts if remote else keep_texts)(texts), str(path))
            )
            said = [f"{texts.name}: {len(texts):,} texts.", *texts.notes]
            return urlencode(opening_of(item) | {"model": encoder.name}), said
        space = embedded(
            texts, encoder, progress, scheduler
        )  # a page can name neither a cluster nor a folder
    item = _shelved(vectors_item(space, (remote.keep if remote else keep)(space), None))
    return urlencode(opening_of(item, own_layout=bool(layout))), [space.summary(), *space.notes]


def _shelved(item: shelf.Item) -> shelf.Item:
    """No browser owns it. Only who has its address can open it."""
    return shelf.add(secrets.token_hex(16), replace(item, shared=True))
