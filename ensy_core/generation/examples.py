"""Prompts worth trying. The first opens each page, from shipped results."""

from dataclasses import dataclass

MODEL = "smollm2"


@dataclass(frozen=True)
class Example:
    prompt: str
    response: str = ""
    chat: bool = False


EXAMPLES = {
    "A story begins": Example("Once upon a time, there was a", " young girl named Lily."),
    "A fact": Example("The capital of France is", " Paris."),
    "A fork in the road": Example("I opened the door and saw", " a dragon."),
    "Counting": Example("one, two, three,", " four, five, six"),
    "A garden path": Example("The horse raced past the barn", " fell."),
    "Stuck in a loop": Example("the the the", " the the the"),
    "Code": Example("def fibonacci(n):\n    if n", " <= 1:"),
    "Emoji": Example("Best birthday ever 🎉🎂", "🎈"),
    "A question, in chat": Example("Name a colour.", "Blue.", chat=True),
    "Nothing at all": Example(""),
}
OPENING = next(iter(EXAMPLES.values()))
