"""Lets many tabs catch up at once, as a class does when its network comes back.

A tab that reconnects asks for the state of its widgets. ipywidgets keeps the channel for the answer
in one class attribute, so under Solara's server one tab's answer could go to another.
"""

import threading
from typing import Any

from ipywidgets import Widget
from solara.server import kernel_context

_one_at_a_time = threading.Lock()


def _open_channel(channel: Any, _message: Any) -> None:
    def answer(request: Any) -> None:
        page = kernel_context.get_current_context().app_object
        # Nothing is drawn meanwhile, so that no later change overtakes the answer.
        with page, page.thread_lock, _one_at_a_time:
            Widget._control_comm = channel
            Widget._handle_control_comm_msg(request)

    channel.on_msg(answer)


def answer_each_tab_itself() -> None:
    Widget.handle_control_comm_opened = _open_channel
