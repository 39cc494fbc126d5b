from pathlib import Path

from voxtraits.corpus.demo import write_demo


def generate(speakers: int, corpus: Path) -> None:
    write_demo(corpus, speakers)
