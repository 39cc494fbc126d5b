"""The feature set `words` against sentence-transformers, on the same chunks and two cores.

pip install sentence-transformers; python benchmarks/embedding.py. It gives only the last layer's
mean, and we give every layer's. Its time is the better of two batch sizes.
"""

import time

import numpy as np
import pandas as pd
import torch
from common import data
from sentence_transformers import SentenceTransformer
from voxtraits.config.text import TEXT_ENCODER
from voxtraits.features.text_encoder import TextEncoder


def timed(function, *arguments, **options):
    start = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - start, result


network = TextEncoder(TEXT_ENCODER, precision="auto").network
theirs = SentenceTransformer(TEXT_ENCODER, device="cpu")
files = sorted((data() / "vlogs/transcripts").glob("*.txt"))[::6]
corpora = {
    "transcripts": [" ".join(file.read_text(errors="ignore").split()) for file in files],
    "sentences": list(pd.read_csv(data() / "learners/texts.csv")["text"].str.capitalize()),
}
for name, texts in corpora.items():
    chunks = [network.tokenizer.decode(own) for text in texts for own in network.chunks(text)]
    torch.set_num_threads(2)
    theirs.encode(chunks[:8])
    slower = min(timed(theirs.encode, chunks, batch_size=size)[0] for size in (8, 32))
    torch.set_num_threads(1)
    network.embed(texts[:1], 2)
    seconds, together = timed(network.embed, texts, 2)
    alone = np.vstack([network.embed([text], 1) for text in texts[:10]])
    print(
        f"{len(texts)} {name}: {seconds:.1f} s against {slower:.1f} s, or {slower / seconds:.2f} "
        f"times as fast. Alone, values differ by up to {np.abs(alone - together[:10]).max():.1g}"
    )
