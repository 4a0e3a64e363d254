"""Runs on the Pico: how deep the stack is wherever a tick could land."""

import micropython

stack_uses = [1 << 20, 0]  # the least, which is at the prompt, and the most


def probe(scheduled=False):
    """It schedules itself, and so runs at every chance, until `stack_uses` is cleared."""
    if stack_uses:
        use = micropython.stack_use()
        if scheduled and use < stack_uses[0]:
            stack_uses[0] = use
        if scheduled and use > stack_uses[1]:
            stack_uses[1] = use
        micropython.schedule(probe, True)
