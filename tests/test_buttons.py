import sys

from streamlit.testing.v1 import AppTest


def page():
    import streamlit as st

    from ensy_core.ui.address import controls

    def act():
        if st.session_state.pop("cut", None):
            st.stop()  # as a newer run ends this one
        st.session_state["done"] += 1
        if st.session_state.get("failing"):
            raise ValueError
        st.rerun()

    controls.button("Train", act)


def test_a_press_outlasts_a_run_that_is_cut_short_and_acts_once(monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # which Streamlit replaces
    app = AppTest.from_function(page, default_timeout=120)
    app.session_state["done"], app.session_state["cut"] = 0, True
    app.run().button[0].click().run()
    assert [app.session_state["done"], *(app.run().session_state["done"] for _ in range(2))] == [0, 1, 1]

    app.session_state["failing"] = True
    assert app.button[0].click().run().exception
    assert (len(app.run().exception), app.session_state["done"]) == (0, 2)
