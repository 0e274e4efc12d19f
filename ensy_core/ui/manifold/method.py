"""What "How it works" says on Manifold and Metrics Grid."""

METHOD = r"""
Each word is its row of the model's input embedding table, and each text its encoder's output, scaled to
length 1. For a word $i$, rank all the others twice:
by cosine in the model ($r_{ij}$), and by distance in the picture ($\hat r_{ij}$).
Among the $K$ nearest, a **true** neighbour is in both lists, a **false** one only in the picture's, and a
**missing** one only in the model's.

$$Q_{NX}(K) = \frac{\text{true neighbours}}{KN}$$

$$\text{Trustworthiness} = 1 - \frac{2}{G_K}\sum_{\text{false}} (r_{ij} - K)$$

$$\text{Continuity} = 1 - \frac{2}{G_K}\sum_{\text{missing}} (\hat r_{ij} - K)$$

$$B_{NX}(K) = \frac{1}{KN}\sum_{\text{true}} \operatorname{sign}(\hat r_{ij} - r_{ij})$$

$G_K = NK(2N - 3K - 1)$ scales the worst case to 0; a random layout scores about 0.5. $B_{NX}$ is above 0 when
strangers crowd in and push real neighbours down the list, and below 0 when neighbourhoods tear. The thermal
camera shows each word's own term of that sum. The **silhouette**, from −1 to 1, says how far the categories
stand apart in the picture; no projection is told them.

**Topics** are the picture's own groups, named by the words that set their texts apart. A topic *holds* if
half of its rows' true neighbours lie in it. It is *torn* if 15% lie in one topic that it does not touch, and
*mixed* if it falls into groups that are not neighbours in the model.

Layouts are centred, scaled and turned to match one another, which changes no score.
"""

KEYS = """
| | |
|---|---|
| Drag, or arrow keys | Orbit; with Shift or two fingers, pan |
| Wheel, pinch, + and − | Zoom |
| W A S D, R F | Fly along the ground, up and down |
| **Fly** | Look with the mouse; the reticle chooses the word |
| T, H, P | Thermal camera, key display, diagnostics in the console |
| Enter | Choose the word under the ring |
| Escape | Leave flight, or let go of the word |
"""
