"""Time gensim's Word2Vec: `_gensim.py LINES OPTIONS VECTORS`. It has no build for Python 3.14."""

import json
import statistics
import sys
import time
from pathlib import Path

from gensim.models import Word2Vec

if __name__ == "__main__":
    file, options, medians = sys.argv[1], json.loads(sys.argv[2]), []
    lines = [line.split() for line in Path(file).read_text().splitlines()]
    for source in ({"sentences": lines}, {"corpus_file": file}):  # the second keeps both workers busy
        times = []
        for _ in range(3):
            start, model = time.perf_counter(), Word2Vec(**options, **source)
            times.append(time.perf_counter() - start)
        medians.append(statistics.median(times))
    model.wv.save_word2vec_format(sys.argv[3], binary=True)
    print(min(medians))
