"""A text with known structure: each line draws on one topic, whose words therefore belong together."""

import numpy as np

TOPICS = {
    "fruit": "apple pear plum cherry lemon melon grape peach mango fig",
    "metal": "iron copper zinc tin nickel silver gold cobalt steel bronze",
    "animal": "dog cat horse cow sheep goat wolf fox rabbit mouse",
    "colour": "red green blue yellow purple brown black white pink gray",
}
TOPIC_OF = {word: topic for topic, words in TOPICS.items() for word in words.split()}


def topic_lines(count=800, seed=0):
    random = np.random.default_rng(seed)
    pools = [[*words.split(), "the", "the", "of"] for words in TOPICS.values()]
    return [" ".join(random.choice(pools[number % len(pools)], 10)) for number in range(count)]
