"""Runs an experiment's jobs, each in a process of its own, and skips those that are done."""

import multiprocessing
import os
import sys
import time
from collections import deque
from collections.abc import Sequence
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

import paddle

from dureader import migrations
from dureader.console import notice
from dureader.cpu import exit_with_parent
from dureader.errors import InputError
from dureader.extractors.baselines import BASELINES
from dureader.storage import check_replaceable, sha256_of, write_text
from model.experiment.plan import Job
from model.report.assessment import assess, check_assessment_replaceable
from model.training.folder import CONFIG, LOG, check_folder
from model.training.run import train
from preprocess.cache import digest

_DONE = ".done"
_HEADING = b"dureader experiment\n"


def run_jobs(jobs: Sequence[Job], at_once: int) -> None:
    """A run that fails does not stop the rest. The error at the end names every failure."""
    waiting = deque(job for job in jobs if not _is_done(job))
    for job in waiting:
        _check(job)
    total, failures = len(waiting), []
    notice(f"{len(jobs) - total} of {len(jobs)} runs are done already.")
    running: dict[int, tuple[BaseProcess, Job, float]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < at_once:
                job = waiting.popleft()
                notice(f"Run {total - len(waiting)} of {total}: see {job.folder / LOG}")
                worker = _context().Process(target=_work, args=(job, at_once > 1))
                worker.start()
                running[worker.sentinel] = worker, job, time.monotonic()
            for sentinel in set(running).intersection(wait(list(running))):
                process, job, began = running.pop(sentinel)
                process.join()
                if process.exitcode:
                    failures.append(f"{job.folder} failed: {_cause(job, process.exitcode)}")
                    notice(failures[-1])
                else:
                    notice(f"{job.folder} took {time.monotonic() - began:.0f} s.")
    finally:
        for process, _, _ in running.values():
            process.kill()
    if failures:
        advice = f"{len(failures)} of {len(jobs)} runs failed. The same command tries them again."
        raise InputError("\n".join([advice, *failures]))


def _check(job: Job) -> None:
    check_folder(job.config, job.folder, resume=True)
    if job.config.model["name"] in BASELINES and (job.folder / "best").exists():
        raise InputError(f"{job.folder} holds a trained reader's run. Choose another --out.")
    check_assessment_replaceable(job.folder)
    check_replaceable(job.folder / _DONE, "a mark", lambda file: int(file.read_bytes(), 16) >= 0)
    check_replaceable(job.folder / LOG, "a log", _is_our_log)


def _is_our_log(file: Path) -> bool:
    with file.open("rb") as log:
        return log.readline() in (b"", _HEADING) or migrations.is_log_without_heading(file)


def _context() -> Any:
    """A fork server pays for the imports once, not once a run. CUDA does not survive a fork."""
    if sys.platform != "linux" or paddle.is_compiled_with_cuda():
        return multiprocessing.get_context("spawn")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    return context


def _work(job: Job, crowded: bool) -> None:
    exit_with_parent()
    multiprocessing.set_start_method(None, force=True)  # Or preparation's pool would inherit ours.
    job.folder.mkdir(parents=True, exist_ok=True)
    with (job.folder / LOG).open("ab") as log:
        log.write(_HEADING)
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())
    config = job.config.replace(
        "train", threads=job.config.train.threads or (1 if crowded else None)
    )
    try:
        if config.model["name"] in BASELINES:
            write_text(job.folder / CONFIG, config.to_yaml())
        else:
            train(config, job.folder, resume=True)
        assess(job.folder)
    except (InputError, OSError) as error:
        raise SystemExit(f"\n{error}") from error
    write_text(job.folder / _DONE, _key(job))


def _is_done(job: Job) -> bool:
    mark = job.folder / _DONE
    return mark.is_file() and mark.read_text(encoding="utf-8") == _key(job)


def _key(job: Job) -> str:
    files = (*job.config.data.train, *job.config.data.dev)
    return digest([job.config.to_yaml(), list(map(sha256_of, files))])


def _cause(job: Job, exit_code: int) -> str:
    log = job.folder / LOG
    text = log.read_text(encoding="utf-8", errors="replace").strip() if log.exists() else ""
    if text and exit_code > 0:
        return text.splitlines()[-1].strip()
    return f"it ended with status {exit_code}"
