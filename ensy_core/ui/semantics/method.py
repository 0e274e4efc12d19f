"""What "How it works" says on Semantic Axes and Features."""

AXES = r"""
Each word is a vector $v$ of length 1; a model's is its row of the embedding table, centred on the mean word.
A word marked **≈** splits into several tokens and has no row. Its vector is estimated, by a regression from
the model's state just after it. Lists leave out fragments, and show one of a word's cases and plurals.

An **axis** is the mean difference of its anchor pairs, and a word's place on it is measured from the average
word $\bar v$:

$$a = \text{unit}\sum_i (v_{\text{high}_i} - v_{\text{low}_i}) \qquad \text{place} = (v - \bar v) \cdot a$$

**Agreement** is the mean cosine of each pair's difference with the axis made from the other pairs. Unrelated
pairs give 0; under 0.25 an axis is drawn as weak. The built-in axes are model-labelled: a language model
chose their anchors.

**Directions nearby** are the principal components of the neighbours. One takes a bank axis's name only if
their cosine is 0.35 or more. On the **map**, the order outward is the exact order of nearness; angles and
colours come from clustering the neighbours, and distances between two neighbours are only a hint.

The **bias lens** is WEAT (Caliskan et al. 2017). With $s(w)$ a word's mean cosine with A less that with B,

$$d = \frac{\text{mean}_X\, s - \text{mean}_Y\, s}{\text{sd}_{X \cup Y}\, s}$$

The page claims a lean only if p is below 0.05. Its p counts the splits that differ as much toward either
side, since the side is read from the data.

Every score here is a statistic of the text that the vectors were trained on, and of the anchors chosen.
"""

FEATURES = r"""
The text goes through the model after a BOS token, which never counts. A **sparse autoencoder** rebuilds the
state $x$ in a middle layer from a few of its many features:

$$z = \text{TopK}(W_{\text{enc}}\,x + b_{\text{enc}}) \qquad \hat x = W_{\text{dec}}\,z + b_{\text{dec}}$$

The built-in one is trained here, once, on words and sentences, and scored on others held out. A word
that splits is read at its last piece, and a phrase takes each feature's highest value over its words.

Features are ranked by activation × idf, where for $N$ words, $n$ of which fire the feature,

$$\text{idf} = \ln\frac{1 + N}{1 + n}$$

One that more than 3% of the words fire is **generic**, and is folded away. **Similarity** is the cosine of
two texts' weights over the other features. A name is only a feature's top words; weak ones are often noise.
"""
