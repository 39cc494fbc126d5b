"""Fetch the speech recognizer, and transcribe one shard's recordings."""

from voxtraits.audio.detector import fetch_model
from voxtraits.config.text import RecognizerSettings
from voxtraits.text.recognition import pinned, recognize
from voxtraits.workflow import layout
from voxtraits.workflow.job import Job
from voxtraits.workflow.stages._json import pinned_recognizer, write_json
from voxtraits.workflow.stages._sound import Sound


def fetch(job: Job, recognizer: RecognizerSettings) -> None:
    from voxtraits.text.recognizer import converted

    revision = pinned(recognizer).revision
    converted(recognizer.model, revision)
    fetch_model()
    write_json(job.output(layout.RECOGNIZER), {"revision": revision})


def transcribe(
    job: Job, recognizer: RecognizerSettings, skipped: set[str], language: str | None, sound: Sound
) -> None:
    batch, settings = sound.batch(job, int(job["shard"])), pinned_recognizer(job, recognizer)
    found = recognize(settings, sound.store, batch, skipped, language, job.threads)
    write_json(
        job.output(layout.RECOGNIZED), {k: (own.text, own.language) for k, own in found.items()}
    )
