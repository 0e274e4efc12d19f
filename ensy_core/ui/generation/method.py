"""What "How it works" says on each of the three pages."""

_SHARED = r"""
Every probability is the model's own, over its whole vocabulary, at the temperature $T$ on screen:
$p_i = e^{z_i/T} / \sum_j e^{z_j/T}$. Temperature 0 is greedy. Tokens that are not drawn keep their share,
as "other". In a token, ␣ is a space, ↵ a new line, and `\xf0` one byte of a longer character.

Drag to move the picture, and scroll or pinch to zoom. Click a token of the response to play up to it.
"""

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
