"""The token strip unfolded: on any of the three pages, the surprisal of the text in place of the picture."""

from ensy_core.ui.exports import csv_export, export_menu
from ensy_core.ui.fetching import OnPage
from ensy_core.ui.generation.method import READING
from ensy_core.ui.generation.pictures import reading_picture
from ensy_core.ui.generation.views import PromptView
from ensy_core.ui.shell import Heading, how_it_works


def show_reading(view: PromptView, heading: Heading) -> None:
    how_it_works(READING)
    heading.tell(picture := reading_picture(view.readings(), OnPage()))
    picture.drawing.show()
    sides = [*zip("AB", picture.drawing.data["results"], strict=False)]
    tokens = csv_export("surprisal", lambda: [{"side": s} | row for s, read in sides for row in read.table()])
    words = csv_export(
        "surprisal-words", lambda: [{"side": s} | row for s, read in sides for row in read.word_table()]
    )
    export_menu({"Tokens (CSV)": tokens, "Words (CSV)": words}, picture, "Surprisal")
