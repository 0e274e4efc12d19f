"""What "How it works" says on the Layers page."""

from ensy_core.ui.generation.method import STEERING

LENS = r"""
Layer 0 is the token's embedding, and layer $\ell$ is the state $h_\ell$ after $\ell$ blocks. The **logit
lens** reads any of them as if it were the last: $z = W\,\mathrm{norm}(h_\ell)$, with the model's own final
norm and head. The top row is therefore the model's real prediction. Early layers were never trained to be
read so, and may hold an answer in a form that the lens cannot see.

The **bars** split each block's step in $\log_2 p$ of the answer. Attention's part is the step that the
block makes with its MLP silenced, and the MLP's is the rest. Together they lead from one layer's reading to
the next.
"""

ATTENTION = r"""
In each head, every token spreads a weight of 1 over the tokens that it may see: $\mathrm{softmax}(q \cdot k
/ \sqrt{d})$. A row of the matrix is one token looking; an arc is one weight. Head 9.6 is head 6 of block 9,
both counted from 0.

Heads are sorted by their mean weight, on this prompt, on the **previous** token, on the **first**, or on
what followed the same token earlier, which is **induction**. Many heads rest on the first token when they
have nothing to do. Leaving out this **sink** changes the shading, and no number.

**Switching a head off** sets its output to zero at every position. A weight shows where a head looks, and
not whether that matters: the switch and the trace do.
"""

TRACE = r"""
Both prompts are run. Then B is run again for each cell, with that one value replaced by its value in A's
run. This is exact **activation patching**. With $d$ the answer's logit less the other token's, a cell shows

$$\frac{d_{\text{patched}} - d_B}{d_A - d_B}$$

so 0 changes nothing, and 1 brings the whole answer back. A state or an MLP is patched at one position, and
a head at all. Prompts of unequal length are aligned where they agree, and each other stretch by its end.

With Prompt B empty, each token of the prompt is left out in turn. The tokens after it then move one place
up.
"""

METHODS = {
    name: text + STEERING for name, text in {"lens": LENS, "attention": ATTENTION, "trace": TRACE}.items()
}
