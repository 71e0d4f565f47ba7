"""Timed runs, and the best of several."""

import subprocess
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

Key = TypeVar("Key")
End = TypeVar("End")


@dataclass
class Run(Generic[End]):
    seconds: float
    end: End


def best_runs(engines: Mapping[Key, Callable[[], Run[End]]], repeat: int) -> dict[Key, Run[End]]:
    """Each engine's fastest run. They take turns, so that a change in the machine's load touches all alike."""
    rounds = [{key: run() for key, run in engines.items()} for _ in range(repeat)]
    return {key: min((runs[key] for runs in rounds), key=lambda run: run.seconds) for key in engines}


def output_of(*command: object, given: str = "") -> str:
    """The standard output of a program, which must succeed."""
    words = [str(word) for word in command]
    done = subprocess.run(words, input=given, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(words)} ended with {done.returncode}: {done.stderr.strip()}")
    return done.stdout
