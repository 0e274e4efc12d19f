"""tqdm without the thread that it would leave running in the caller's process."""

from tqdm import tqdm


class Bar(tqdm):  # type: ignore[misc]
    monitor_interval = 0
