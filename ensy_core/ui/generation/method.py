"""What "How it works" says on each of the three pages."""

STEERING = r"""
**Steering** adds a direction $v$ to one layer's state at every position:
$h \leftarrow h + s\,\lVert h \rVert_{\text{typical}}\, v / \lVert v \rVert$, with $s$ the strength. For two
lists, $v$ is the mean state of one less that of the other. Side B is steered. Its cost is
its KL divergence from the plain model along a text that it writes, and that text's perplexity
under the plain model.
"""

_SHARED = (
    STEERING
    + r"""
Every probability is the model's own, over its whole vocabulary, at the temperature $T$ on screen:
$p_i = e^{z_i/T} / \sum_j e^{z_j/T}$. Temperature 0 is greedy. Tokens that are not drawn keep their share,
as "other". A word's token includes the space before it, and · marks one that has none. Elsewhere ␣ is a
space, ↵ a new line, and `\xf0` one byte of a longer character.

A **sampler** draws by other chances. In this order: the repetition penalty lowers tokens that came before;
the temperature applies; top-k keeps the $k$ likeliest; top-p keeps the fewest that hold that share of what is
left; min-p keeps those with that share of the best chance. The survivors are scaled to add up to 1.

Drag to move the picture, and scroll or pinch to zoom. Click a token of the response to play up to it.
"""
)

FIELD = (
    r"""
The dust is the whole vocabulary: each token's input embedding, mapped to the plane and stretched to fill it.
Each vertex of the grid takes the nearest token within half a cell, or stays empty. That token is put after
the prompt, and arrows go to the 8 likeliest tokens to follow it. A short arrow points the way that the full
one would; point at it to see the full ones. Zoom in to read the sources' names.

**Layers** use the logit lens: the state $h_\ell$ after layer $\ell$ is read as if it were the last,
$z = W\,\mathrm{norm}(h_\ell)$. An arrow runs from the likeliest token at the from-layer to the likely ones at
the to-layer. Layer 0 is the source token itself, and the last layer is the model's real prediction.
"""
    + _SHARED
)

SANKEY = (
    r"""
Each particle draws a token, reads it, and draws again. A dark bar counts the particles that drew a token at
a position. The thin bar beside it is the model's own view, which has less noise: the mean of the living
particles' whole distributions,

$$\bar p_t(v) = \frac{1}{|\text{living}|}\sum_{i\ \text{living}} p(v \mid \text{prompt}, x^i_{<t})$$

Only the likeliest tokens get a row, and the others share one. A particle that draws the end token flows on
in the "ended" band, so every column holds all the particles. Point at a stream to light its whole path; click
a bar to see what follows it.
"""
    + _SHARED
)

SPHERE = (
    r"""
Every token has a fixed place at radius 2, laid out once for each model so that tokens with like embeddings
lie close. The unit sphere reaches toward each token $v$ in proportion to its probability:

$$r(u) = 1 + \sum_v p(v)\, \exp\!\big(-(\theta_{uv}/\text{width})^{\text{exponent}}\big)$$

Here $\theta_{uv}$ is the angle to the token's nearest vertex. A sum has no order, the radius stays between 1
and 2, and a lone peak is as high as its probability. Peaks that stand close add up. **Exaggeration** $e$
draws a height $h$ as $h^{1/e}$, so that small peaks show; the numbers are never exaggerated.
"""
    + _SHARED
)

TREE = (
    r"""
Nothing here is counted from samples. A band's width is the product of the probabilities along its path. The
likeliest continuations are found by best-first search: a prefix is never less likely than what follows from
it, so once every untried prefix is less likely than the last on the list, the list is proved.

**Greedy** decoding takes the likeliest token at each step, which need not give the likeliest text. A **beam**
keeps the 4 likeliest at each step. Both tend to loop. The sample is drawn by the sampler, and greedy decoding
takes its repetition penalty. Their bits are the model's surprisal at temperature 1, over 24 tokens.
"""
    + _SHARED
)

READING = r"""
A token's **surprisal** is $-\log_2 p$, where $p$ is the model's probability of it at temperature 1. Each bit
halves the probability, and bits add up over a word or a text. **Perplexity** is $2^b$ for a mean of $b$ bits
a token. **Entropy** is the surprisal that the model expected at that place. Click a token for its
alternatives.

A causal model reads its start token, and then predicts each token from those before it. No chat template is
added. An encoder such as BERT guesses each token with all the others in sight, and fills a blank written as
`___`.
"""
